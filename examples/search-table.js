// Searches an embedding table as float32, float16 and bfloat16. With no file, it generates one.
import { mkdtemp, rm } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import * as ht from 'halftensor';
import { printable, runScript } from './node/terminal.js';
import { compareDTypes, findTable, generateTable } from './search/compare-dtypes.js';

const USAGE = `Usage: npm start -- [FILE [TENSOR] [ROW]]

FILE    A safetensors, npy or npz file, or its URL. By default a table is generated.
TENSOR  The name of a matrix in it. By default the largest.
ROW     The row whose nearest rows to find. By default 0.`;

/** @param {(string | number)[]} cells */
function printRow(...cells) {
  const [first, ...rest] = cells.map(String);
  const last = rest.pop();
  console.log([first.padEnd(8), ...rest.map((cell) => cell.padStart(9)), last].join('  '));
}

/**
 * @param {string} source
 * @param {string | undefined} wanted
 * @param {number} row
 */
async function report(source, wanted, row) {
  const { name, shape } = await findTable(source, wanted);
  if (row >= shape[0]) throw new Error(`There is no row ${row}: ${name} has ${shape[0]}.`);
  console.log(printable(`The rows nearest to row ${row} of ${name} [${shape.join(', ')}], by cosine:\n`));
  const results = await compareDTypes(source, name, row);
  printRow('dtype', 'size', 'load', 'search', 'agreement', 'nearest rows');
  for (const { dtype, bytes, loadMs, searchMs, shared, nearest } of results) {
    const times = [`${loadMs.toFixed(0)} ms`, `${searchMs.toFixed(2)} ms`];
    printRow(
      dtype,
      `${(bytes / 1e6).toFixed(1)} MB`,
      ...times,
      `${shared}/${nearest.length}`,
      nearest.join(' '),
    );
  }
  const { relaxedSimd, threads } = ht.features();
  console.log(
    `\n${relaxedSimd ? 'Relaxed SIMD' : 'SIMD128'}, ${threads} ${threads === 1 ? 'thread' : 'threads'}.`,
  );
}

async function reportOnGenerated() {
  const folder = await mkdtemp(join(tmpdir(), 'halftensor-'));
  try {
    const path = join(folder, 'table.safetensors');
    console.log('Generating an embedding table and saving it as safetensors.');
    const embeddings = generateTable(100_000, 384);
    await ht.save(path, { embeddings }).finally(() => embeddings.dispose());
    await report(path, undefined, 0);
  } finally {
    await rm(folder, { recursive: true });
  }
}

await runScript(async () => {
  const { values, positionals } = parseArgs({
    options: { help: { type: 'boolean', short: 'h' } },
    allowPositionals: true,
  });
  if (values.help) return console.log(USAGE);
  const [file, ...rest] = positionals;
  // A tensor may be named like a number, so a lone number is the row only if nothing follows it.
  const [name, row = '0'] = rest.length === 1 && /^\d+$/.test(rest[0]) ? [undefined, rest[0]] : rest;
  if (rest.length > 2 || !/^\d+$/.test(row)) throw new Error(USAGE);
  await ht.init({ threads: Math.min(availableParallelism(), 8) });
  await (file === undefined ? reportOnGenerated() : report(file, name, Number(row)));
});
