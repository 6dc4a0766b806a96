// One embedding table, loaded and searched in three dtypes. It runs in Node and in browsers.
import * as ht from 'halftensor';

/** @type {ht.FloatDType[]} */
const DTYPES = ['float32', 'float16', 'bfloat16'];
const FLOATS = new Set([...DTYPES, 'float64', 'float8_e4m3fn', 'float8_e5m2']);
const NEIGHBOURS = 10;
const TIMED_SEARCHES = 15;
const TOPICS = 500;

/**
 * Seeded rows that cluster around topics, as real embeddings do.
 * @param {number} rows
 * @param {number} columns
 */
export function generateTable(rows, columns) {
  return ht.scope(() => {
    const topics = ht.randn([TOPICS, columns], { seed: 1 });
    const topicOfRow = ht.arange(rows, { dtype: 'int32' }).mod(TOPICS);
    const spread = ht.rand([rows, columns], { seed: 2 }).sub(0.5).mul(2);
    return topics.take(topicOfRow, 0).add(spread).normalize();
  });
}

/**
 * The named matrix of a file, or else its largest one of floats.
 * @param {ht.Source} source
 * @param {string} [name]
 */
export async function findTable(source, name) {
  const file = await ht.open(source);
  await file.close();
  const tables = [...file.entries]
    .filter(([, { shape, dtype }]) => shape.length === 2 && FLOATS.has(dtype))
    .sort(([, a], [, b]) => b.numBytes - a.numBytes);
  const found = tables.find(([key]) => name === undefined || key === name);
  if (found) return { name: found[0], shape: found[1].shape };
  const choices = tables.slice(0, 5).map(([key]) => key);
  throw new Error(
    choices.length > 0
      ? `The file has no matrix of floats named ${name}. Its largest are: ${choices.join(', ')}.`
      : 'The file has no matrix of floats.',
  );
}

/**
 * @param {ht.Tensor} table
 * @param {number} row
 */
function nearestTo(table, row) {
  return ht.scope(() => {
    const { indices, values } = table.search(table.get(row), NEIGHBOURS, { metric: 'cosine' });
    return { nearest: [...indices.toTypedArray()], scores: [...values.toTypedArray()] };
  });
}

/** @param {() => void} work */
function medianMilliseconds(work) {
  const times = Array.from({ length: TIMED_SEARCHES }, () => {
    const start = performance.now();
    work();
    return performance.now() - start;
  });
  return times.sort((a, b) => a - b)[TIMED_SEARCHES >> 1];
}

/**
 * Finds the rows nearest to one row, by cosine. `shared` counts those that float32 finds too.
 * @param {ht.Source} source
 * @param {string} name
 * @param {number} row
 */
export async function compareDTypes(source, name, row) {
  const results = [];
  for (const dtype of DTYPES) {
    const start = performance.now();
    const table = await ht.loadTensor(source, { name, dtype });
    try {
      const loadMs = performance.now() - start;
      const found = nearestTo(table, row);
      const searchMs = medianMilliseconds(() => nearestTo(table, row));
      results.push({ dtype, bytes: table.numBytes, loadMs, searchMs, ...found });
    } finally {
      table.dispose();
    }
  }
  const [exact] = results;
  return results.map((result) => ({
    ...result,
    shared: result.nearest.filter((index) => exact.nearest.includes(index)).length,
  }));
}
