import * as ht from 'halftensor';
import type { Job } from './job.js';
import { time } from './timing.js';

const MATCHES = 8;
const ROWS_PER_STEP = 2000;

let vectors: ht.Tensor | undefined;

/** Seeded unit vectors, made a few at a time so that no float32 copy of them all ever exists. */
export async function randomVectors(
  job: Job,
  count: number,
  size: number,
  dtype: ht.FloatDType,
): Promise<ht.Tensor> {
  const table = ht.zeros([count, size], { dtype });
  try {
    for (let start = 0; start < count; start += ROWS_PER_STEP) {
      await job.checkpoint({ step: 'Generating vectors', fraction: start / count });
      ht.scope(() => {
        const rows = table.slice(`${start}:${start + ROWS_PER_STEP}`);
        rows.copyFrom(ht.randn(rows.shape, { seed: start }).normalize());
      });
    }
    return table;
  } catch (error) {
    table.dispose();
    throw error;
  }
}

export async function makeVectors(
  job: Job,
  count: number,
  size: number,
  dtype: ht.FloatDType,
): Promise<void> {
  // The heap may not have room for both the old and the new.
  vectors?.dispose();
  vectors = undefined;
  vectors = await randomVectors(job, count, size, dtype);
}

export function searchVectors(queryRow: number) {
  const table = vectors;
  if (!table) throw new Error('Generate the vectors first.');
  return ht.scope(() => {
    const query = table.get(queryRow);
    const { values, indices } = table.search(query, MATCHES);
    return {
      milliseconds: time(() => table.search(query, MATCHES)),
      matches: Array.from(indices.toTypedArray(), (row, rank) => ({ row, score: values.getFloat(rank) })),
      numBytes: table.numBytes,
    };
  });
}
