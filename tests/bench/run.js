// Runs the benchmark's suites, each in a process of its own, and prints Markdown tables.
// Usage: npm run bench -- [SUITE...] [--only PATTERN]
import { execFileSync } from 'node:child_process';
import { cpus } from 'node:os';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { oldestNode } from '../../scripts/lib/toolchain.js';
import { heading } from './table.js';

const { values, positionals } = parseArgs({ options: { only: { type: 'string' } }, allowPositionals: true });
const pattern = values.only ? [values.only] : [];

function run(script, args = [], node = process.execPath) {
  execFileSync(node, [fileURLToPath(new URL(script, import.meta.url)), ...args], { stdio: 'inherit' });
}

const SUITES = {
  peers: () => run('suites/peers.js', pattern),
  node20: () => run('suites/peers.js', [...pattern, '--products'], oldestNode()),
  cold: () => run('suites/cold.js', pattern),
  arrays: () => run('suites/arrays.js', pattern),
  cliffs: () => run('suites/cliffs.js', pattern),
  sweep: () => run('suites/sweep.js', pattern),
  variants: () => run('suites/variants.js', pattern),
  streams: () => run('suites/streams.js', pattern),
  quantized() {
    for (const node of [process.execPath, oldestNode()]) run('suites/quantized.js', pattern, node);
  },
  signals: () => run('suites/signals.js', pattern),
  threads: () => run('suites/threads.js', pattern),
  browsers: () => run('suites/browsers.js', pattern),
  'start-up': () => run('suites/start-up.js'),
  files() {
    heading('Files');
    run('files.js');
  },
  models: () => run('suites/models.js', pattern),
  vectors: () => run('suites/vectors.js', pattern),
};

const unknown = positionals.find((name) => !Object.hasOwn(SUITES, name));
if (unknown) {
  console.error(`There is no suite ${unknown}. They are: ${Object.keys(SUITES).join(', ')}.`);
  process.exit(2);
}
console.log(`${cpus().length} cores of ${cpus()[0].model}`);
for (const name of positionals.length > 0 ? positionals : Object.keys(SUITES)) SUITES[name]();
