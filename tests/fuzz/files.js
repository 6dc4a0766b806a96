// Mutates valid files for each reader. `--first N --cases 1` replays one finding.
// Usage: node tests/fuzz/files.js [--cases N] [--seed S] [--first N]
import { parseArgs } from 'node:util';
import * as ht from 'halftensor';
import { fuzzFiles, MAX_BYTES } from './files/cases.js';

const MOST_SHOWN = 20;

const { values } = parseArgs({
  options: {
    cases: { type: 'string', default: '100000' },
    seed: { type: 'string', default: '1' },
    first: { type: 'string', default: '0' },
  },
});
const [cases, seed, first] = [values.cases, values.seed, values.first].map(Number);
if (![cases, seed, first].every(Number.isSafeInteger))
  throw new Error('--cases, --seed and --first take integers');

await ht.init({ threads: 1, maxBytes: MAX_BYTES });
const start = performance.now();
const { findings, counts } = await fuzzFiles({ seed, cases, first });
for (const finding of findings.slice(0, MOST_SHOWN)) console.log(finding);
console.table(counts);
const seconds = Math.round((performance.now() - start) / 1000);
console.log(`Files: ${cases} cases of seed ${seed} in ${seconds} s, ${findings.length} findings`);
if (findings.length > 0) process.exitCode = 1;
