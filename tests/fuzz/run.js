// Runs the API fuzzer, then the file fuzzer. `--first N --cases 1` with `--only` replays one finding.
// Usage: npm run fuzz -- [--sanitized] [--cases N] [--seed S] [--first N] [--only api|files]
import { spawnSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import * as ht from 'halftensor';
import * as api from './api/index.js';
import * as files from './files/cases.js';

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

const secondsSince = (start) => Math.round((performance.now() - start) / 1000);

if (options.only === 'files') {
  await ht.init({ threads: 1, maxBytes: files.MAX_BYTES });
  const start = performance.now();
  const { findings, counts } = await files.fuzzFiles({ seed, first, cases });
  for (const finding of findings.slice(0, MOST_SHOWN)) console.log(finding);
  console.table(counts);
  console.log(
    `Files: ${cases} cases of seed ${seed} in ${secondsSince(start)} s, ${findings.length} findings`,
  );
  if (findings.length > 0) process.exitCode = 1;
} else {
  await ht.init({ threads: 1, maxBytes: api.MAX_BYTES });
  const start = performance.now();
  let findings = 0;
  for (const finding of api.fuzzApi({ seed, first, cases })) {
    if (findings++ < MOST_SHOWN) console.log(finding);
  }
  const heap = Math.round(ht.memory().physicalBytes / 2 ** 20);
  console.log(
    `API: ${cases} cases of seed ${seed} in ${secondsSince(start)} s, ${findings} findings, heap ${heap} MiB`,
  );
  if (findings > 0) process.exitCode = 1;
}

// The file fuzzer has another `maxBytes`, so it needs a process of its own.
if (options.only === undefined) {
  const args = [...process.argv.slice(1), '--only', 'files'];
  if (spawnSync(process.execPath, args, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
