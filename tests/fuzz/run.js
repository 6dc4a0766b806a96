// Runs the API fuzzer, then the file fuzzer. `--first N --cases 1 --only api` replays one finding.
// Usage: npm run fuzz -- [--sanitized] [--cases N] [--seed S] [--first N] [--only api|files]
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import * as ht from 'halftensor';
import { MAX_BYTES, fuzzApi } from './api/index.js';

const MOST_SHOWN = 50;

const { values: options } = parseArgs({
  options: {
    cases: { type: 'string', default: '100000' },
    seed: { type: 'string', default: '1' },
    first: { type: 'string', default: '0' },
    only: { type: 'string' },
  },
});
const [cases, seed, first] = [options.cases, options.seed, options.first].map(Number);
if (![cases, seed, first].every(Number.isSafeInteger))
  throw new Error('--cases, --seed and --first take integers');
if (![undefined, 'api', 'files'].includes(options.only)) throw new Error('--only takes api or files');

if (options.only !== 'files') {
  await ht.init({ threads: 1, maxBytes: MAX_BYTES });
  const start = performance.now();
  let findings = 0;
  for (const finding of fuzzApi({ seed, first, cases })) {
    if (findings++ < MOST_SHOWN) console.log(finding);
  }
  const seconds = Math.round((performance.now() - start) / 1000);
  const heap = Math.round(ht.memory().physicalBytes / 2 ** 20);
  console.log(`API: ${cases} cases of seed ${seed} in ${seconds} s, ${findings} findings, heap ${heap} MiB`);
  if (findings > 0) process.exitCode = 1;
}

if (options.only !== 'api') {
  const script = fileURLToPath(new URL('files.js', import.meta.url));
  const args = [script, '--cases', options.cases, '--seed', options.seed];
  if (spawnSync(process.execPath, args, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
