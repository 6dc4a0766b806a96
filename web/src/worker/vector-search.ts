// Holds the same generated vectors in each storage in turn, and measures the search of each.
import * as ht from 'halftensor';
import { VectorIndex, type VectorStorage } from 'halftensor/vectors';
import { isOutOfMemory, type Job } from './job.js';
import { time } from './timing.js';

const [QUERIES, NEAREST, NEIGHBOURS] = [20, 10, 6];
const ROWS_PER_STEP = 2000;
/** Like real embeddings, and unlike noise, the vectors vary in far fewer directions than they have dimensions. */
const DIRECTIONS = 32;
const SEEDS = { directions: 0, queries: 1, rows: 2 };
/** The last stays in the heap, to be searched by hand. */
const STORAGES: VectorStorage[] = ['float32', 'float16', 'bfloat16', 'binary', 'int8'];

interface VectorSet {
  count: number;
  dimensions: number;
}

export interface StorageRow {
  storage: VectorStorage;
  /** Absent if the heap has no room. */
  measured?: { numBytes: number; milliseconds: number; recall: number };
}

let kept: VectorIndex | undefined;

function generate(count: number, dimensions: number, seed: number): ht.Tensor<'float32'> {
  const directions = ht.randn([DIRECTIONS, dimensions], { seed: SEEDS.directions });
  return ht.randn([count, DIRECTIONS], { seed }).matmul(directions);
}

/** Makes the vectors again, a few at a time, so that no other copy of them all ever exists. */
async function forEachBatch(
  job: Job,
  step: string,
  { count, dimensions }: VectorSet,
  visit: (rows: ht.Tensor, start: number) => void,
): Promise<void> {
  for (let start = 0; start < count; start += ROWS_PER_STEP) {
    await job.checkpoint({ step, fraction: start / count });
    ht.scope(() =>
      visit(generate(Math.min(ROWS_PER_STEP, count - start), dimensions, SEEDS.rows + start), start),
    );
  }
}

/** The ids of each query's nearest vectors, before any is rounded. */
async function trueNearest(job: Job, set: VectorSet, queries: number[][]): Promise<Set<unknown>[]> {
  const best = queries.map(() => [] as { id: number; score: number }[]);
  await forEachBatch(job, 'Finding the true neighbours', set, (rows, start) => {
    const { values, indices } = rows.search(ht.tensor(queries), NEAREST, { metric: 'cosine' });
    const [scores, places] = [values, indices].map((found) => found.toArray() as number[][]);
    best.forEach((hits, query) => {
      hits.push(...places[query].map((place, rank) => ({ id: start + place, score: scores[query][rank] })));
      hits.sort((a, b) => b.score - a.score).splice(NEAREST);
    });
  });
  return best.map((hits) => new Set(hits.map(({ id }) => id)));
}

async function measure(
  job: Job,
  index: VectorIndex,
  set: VectorSet,
  queries: number[][],
  truth: Set<unknown>[],
) {
  let numBytes = 0;
  await forEachBatch(job, `Storing as ${index.storage}`, set, (rows, start) => {
    const ids = Array.from({ length: rows.shape[0] }, (_, row) => start + row);
    // Other parts of the page may allocate between two batches.
    const before = ht.memory().totalBytes;
    index.upsert(ids, rows);
    numBytes += ht.memory().totalBytes - before;
  });
  let found = 0;
  const times = [];
  for (const [number, query] of queries.entries()) {
    await job.checkpoint({ step: `Searching ${index.storage}`, fraction: number / QUERIES });
    let hits: { id: unknown }[] = [];
    times.push(time(() => (hits = index.search(query, NEAREST))));
    found += hits.filter(({ id }) => truth[number].has(id)).length;
  }
  const median = times.sort((a, b) => a - b)[QUERIES / 2];
  return { numBytes, milliseconds: median, recall: found / (QUERIES * NEAREST) };
}

export function dropVectors(): void {
  kept?.dispose();
  kept = undefined;
}

export async function compareStorages(job: Job, set: VectorSet): Promise<StorageRow[]> {
  const { dimensions } = set;
  const rows: StorageRow[] = [];
  try {
    dropVectors();
    const queries = ht.scope(() => generate(QUERIES, dimensions, SEEDS.queries).toArray() as number[][]);
    const truth = await trueNearest(job, set, queries);
    for (const storage of STORAGES) {
      dropVectors();
      kept = new VectorIndex({ dimensions, storage });
      const measured = await measure(job, kept, set, queries, truth).catch((error: unknown) => {
        if (!isOutOfMemory(error)) throw error;
        dropVectors();
        return undefined;
      });
      rows.push({ storage, measured });
      await job.announce({ step: `Searched ${storage}`, fraction: 1, partial: rows });
    }
    return rows;
  } catch (error) {
    dropVectors();
    throw error;
  }
}

export function neighboursOf(id: number) {
  const found = kept?.get(id);
  if (!kept || !found) throw new Error('Compare the storages first.');
  return kept.search(found.vector, NEIGHBOURS);
}
