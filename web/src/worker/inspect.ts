// Lists, examines and converts a tensor file. Nothing stays in the heap between requests.
import * as ht from 'halftensor';
import { count, forEachBlock } from './blocks.js';
import { heatMap } from './heat-map.js';
import type { HeatMap } from './heat-map.js';
import type { Job } from './job.js';
import { isFloat } from './precision.js';
import { statistics } from './statistics.js';
import type { Statistics } from './statistics.js';

export type TensorReport = Statistics & { heatMap?: HeatMap };

export interface TensorEntry {
  name: string;
  /** Or the format of its blocks. */
  dtype: string;
  shape: readonly number[];
  numBytes: number;
}

async function withFile<Result>(
  job: Job,
  file: File,
  use: (opened: ht.TensorFile) => Promise<Result> | Result,
) {
  const opened = await ht.open(file, job.streaming('Opening'));
  try {
    return await use(opened);
  } finally {
    await opened.close();
  }
}

export function list(job: Job, file: File): Promise<{ format: string; entries: TensorEntry[] }> {
  return withFile(job, file, ({ format, entries }) => ({
    format,
    entries: Array.from(entries, ([name, entry]) => ({
      name,
      dtype: entry.format ?? entry.dtype,
      shape: entry.shape,
      numBytes: entry.numBytes,
    })),
  }));
}

export async function examine(job: Job, file: File, name: string): Promise<TensorReport> {
  const tensor = await withFile(job, file, (opened) => opened.read(name, job.streaming('Reading')));
  try {
    if (tensor.dtype === 'string') throw new Error('This tensor holds text, so there is nothing to measure.');
    const found = await statistics(job, tensor);
    return { ...found, heatMap: found.distribution && heatMap(tensor) };
  } finally {
    tensor.dispose();
  }
}

/** How many values a conversion made infinite or NaN, how many it made zero, and how many infinities it made NaN. */
type Losses = Record<'overflowed' | 'underflowed' | 'infinities', number>;

/** Fills `target` from a float tensor of its shape, and counts the values that it cannot hold. */
async function convertInto(
  target: ht.Tensor,
  source: ht.Tensor,
  losses: Losses,
  checkpoint: (fraction: number) => Promise<void>,
) {
  await forEachBlock(source, checkpoint, (block, range) => {
    const stored = target.flatten().slice(range).copyFrom(block);
    losses.overflowed += count(block.isFinite()) - count(stored.isFinite());
    losses.underflowed += count(stored.equal(0)) - count(block.equal(0));
    losses.infinities += count(block.isInf().logicalAnd(stored.isNaN()));
  });
}

export function convert(job: Job, file: File, dtype: ht.FloatDType, format: ht.FileFormat) {
  return withFile(job, file, async (opened) => {
    const total = [...opened.entries.values()].reduce((sum, { numBytes }) => sum + numBytes, 0);
    const checkpoint = job.step('Converting');
    const converted = new Map<string, ht.Tensor>();
    try {
      const losses = { overflowed: 0, underflowed: 0, infinities: 0 };
      let done = 0;
      for (const [name, { numBytes }] of opened.entries) {
        await checkpoint(done / (total || 1));
        const original = await opened.read(name, { signal: job.signal });
        converted.set(name, original);
        if (isFloat(original.dtype) && original.dtype !== dtype) {
          const target = ht.zeros(original.shape, { dtype });
          converted.set(name, target);
          await convertInto(target, original, losses, (fraction) =>
            checkpoint((done + fraction * numBytes) / total),
          ).finally(() => original.dispose());
        }
        done += numBytes;
      }
      const metadata = format === 'safetensors' ? opened.metadata : undefined;
      const blob = await ht.toBlob(converted, { format, metadata, ...job.streaming('Writing') });
      const lostMetadata = !metadata && Object.keys(opened.metadata).length > 0;
      const lostProperties = [...opened.properties.values()].some(({ type }) => type !== 'string');
      return { blob, ...losses, lostMetadata, lostProperties, flaws: opened.warnings };
    } finally {
      for (const tensor of converted.values()) tensor.dispose();
    }
  });
}
