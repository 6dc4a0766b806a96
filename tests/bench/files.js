// Time and memory of loading and converting large files. Each figure comes from a fresh process.
// Usage: node tests/bench/files.js [--only time|gguf|memory|convert]. It needs 9 GB of temporary disk space.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream, mkdtempSync, openAsBlob, rmSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs, promisify } from 'node:util';
import * as ht from 'halftensor';
import { row } from './table.js';

const MB = 1e6;
const TENSOR_SHAPE = [12_500, 1000];
const TENSOR_BYTES = 50 * MB;
const ROUNDS = 3;
const AS_HALF = '{"dtype":"float16"}';
const COMMAND = fileURLToPath(new URL('../../dist/cli.mjs', import.meta.url));

const { values: options, positionals } = parseArgs({
  options: { only: { type: 'string' }, child: { type: 'string' } },
  allowPositionals: true,
});

const peakResident = () => process.resourceUsage().maxRSS * 1024;

/** The least that a loader could do: one read of the file into one new buffer. */
async function plainRead(path) {
  const file = await open(path);
  const buffer = Buffer.allocUnsafeSlow((await file.stat()).size);
  for (let done = 0; done < buffer.length;)
    done += (await file.read(buffer, done, buffer.length - done, done)).bytesRead;
  await file.close();
}

async function measureInThisProcess(kind, location, loading = '{}') {
  await ht.init({ threads: 1 });
  // The first request compiles Node's HTTP client, which is no cost of loading.
  if (location.startsWith('http')) await fetch(location, { method: 'HEAD' });
  const source = kind === 'blob' ? await openAsBlob(location) : location;
  const [resident, start] = [process.memoryUsage.rss(), performance.now()];
  const loaded = kind === 'plain' ? await plainRead(source) : await ht.load(source, JSON.parse(loading));
  const ms = performance.now() - start;
  console.log(JSON.stringify({ ms, overhead: peakResident() - resident - ht.memory().totalBytes }));
  loaded?.dispose();
}

const node = (...args) => promisify(execFile)(process.execPath, args);
const measure = async (...args) =>
  JSON.parse((await node(fileURLToPath(import.meta.url), '--child', ...args)).stdout);

/** Saves one bell-shaped tensor under as many names as fill `bytes`. */
async function writeModel(path, bytes) {
  const tensor = ht.randn(TENSOR_SHAPE, { seed: 1 });
  await ht.save(
    path,
    new Map(Array.from({ length: bytes / TENSOR_BYTES }, (_, index) => [`layer.${index}`, tensor])),
  );
  tensor.dispose();
  return path;
}

/** The best run of `load` with each of `loadings`, and its time beside that of a plain read. */
async function race(path, loadings) {
  const entrants = [['plain', path], ...loadings.map((loading) => ['load', path, loading])];
  const best = entrants.map(() => ({ ms: Infinity }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, entrant] of entrants.entries()) {
      const run = await measure(...entrant);
      if (run.ms < best[index].ms) best[index] = run;
    }
  }
  const [plain, ...loads] = best;
  return loads.map(({ ms, overhead }) => ({
    time: `${ms.toFixed(0)} ms, ${(ms / plain.ms).toFixed(2)} times a plain read (${plain.ms.toFixed(0)} ms)`,
    memory: `${(overhead / MB).toFixed(0)} MB`,
  }));
}

async function timeRows(path) {
  const [asStored, asHalf] = await race(path, ['{}', AS_HALF]);
  row('`load` of a cached 1 GB safetensors file', asStored.time, 'at most 1.5 times');
  row('the same, converted to float16', asHalf.time, '');
}

/** A model of 260 million weights and a vocabulary of 50,000 tokens, stored in blocks and in float16. */
async function ggufRows(folder) {
  const path = join(folder, 'model.gguf');
  const properties = { tokens: Array.from({ length: 50_000 }, (_, index) => `token ${index}`) };
  const half = ht.randn([2540, 1024], { seed: 1, dtype: 'float16' });
  const blocks = half.quantize('q4_0');
  for (const [matrix, label, quantize] of [
    [blocks, '`load` of a cached 146 MB GGUF, keeping its q4_0', 'keep'],
    [half, '`load` of a cached 520 MB GGUF, from float16 to q4_0', 'q4_0'],
  ]) {
    await ht.save(path, new Map(Array.from({ length: 100 }, (_, index) => [`layer.${index}`, matrix])), {
      properties,
    });
    const [{ time, memory }] = await race(path, [JSON.stringify({ quantize })]);
    row(label, time, '');
    row('memory beyond the tensors in that', memory, 'at most 64 MB');
  }
  half.dispose();
  blocks.dispose();
}

async function memoryRows(path, folder) {
  const server = createServer((request, response) => {
    response.setHeader('Content-Length', statSync(path).size);
    if (request.method === 'HEAD') response.end();
    else createReadStream(path).pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const archive = await writeModel(join(folder, 'model.npz'), 500 * MB);
  for (const [label, ...args] of [
    ['1 GB from a path', 'load', path],
    ['1 GB from a path, as float16', 'load', path, AS_HALF],
    ['1 GB from a URL', 'load', `http://127.0.0.1:${server.address().port}/`],
    ['1 GB from a Blob', 'blob', path],
    ['500 MB from an npz file', 'load', archive],
  ]) {
    row(
      `memory beyond the tensors, loading ${label}`,
      `${((await measure(...args)).overhead / MB).toFixed(0)} MB`,
      'at most 64 MB',
    );
  }
  server.close();
}

async function convertRow(folder) {
  const path = await writeModel(join(folder, 'large.safetensors'), 5000 * MB);
  const reportPeak =
    'data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))';
  const start = performance.now();
  const { stderr } = await node(
    '--import',
    reportPeak,
    COMMAND,
    'convert',
    path,
    join(folder, 'half.safetensors'),
    '--dtype',
    'float16',
  );
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  row(
    '`convert` of 5 GB to float16',
    `${((Number(stderr) * 1024) / MB).toFixed(0)} MB resident, ${seconds} s`,
    'under 300 MB',
  );
}

if (options.child) await measureInThisProcess(options.child, ...positionals);
else {
  await ht.init({ threads: 1 });
  const folder = mkdtempSync(join(tmpdir(), 'halftensor-bench-'));
  const wants = (part) => (options.only ?? part) === part;
  try {
    row('Files', 'Measured', 'Target');
    row('---', '---', '---');
    const path =
      (wants('time') || wants('memory')) && (await writeModel(join(folder, 'model.safetensors'), 1000 * MB));
    if (wants('time')) await timeRows(path);
    if (wants('gguf')) await ggufRows(folder);
    if (wants('memory')) await memoryRows(path, folder);
    if (wants('convert')) await convertRow(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
