// Mixes sizes, threads, loads and errors. Results must not change, and the heap must stop growing.
// Usage: npm run soak -- [--seconds 600] [--threads 2] [--seed 1]
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import * as ht from 'halftensor';
import { caseFailure, readCases } from '../api/ops/support/cases.js';
import { Random } from '../fuzz/api/random.js';
import { WORKLOADS, anySize } from './workloads.js';

const RESIDENTS = 48;
const REPORTS = 10;

const { values: options } = parseArgs({
  options: {
    seconds: { type: 'string', default: '600' },
    threads: { type: 'string', default: '2' },
    seed: { type: 'string', default: '1' },
  },
});
const [seconds, threads, seed] = [options.seconds, options.threads, options.seed].map(Number);
assert.ok(seconds > 0 && Number.isInteger(seed), '--seconds and --seed take numbers');

await ht.init({ threads });
assert.equal(ht.features().threads, threads);

// One schedule repeats, a few dozen times. An endless one would set new records of use by chance, and the heap
// would be right to grow for them.
const jobCount = Math.ceil(3 * seconds);
const families = ['convert', 'binary', 'reduce', 'products', 'search', 'neural', 'attention'];
const referenceCases = await Promise.all(families.map(readCases));
const digests = new Map();
const residents = [];
let repeats = 0;

async function runJob(job, folder) {
  const choices = new Random(seed, job);
  const name = choices.pick(Object.keys(WORKLOADS));
  const digest = createHash('sha1')
    .update(await WORKLOADS[name](choices, folder))
    .digest('hex');
  if (digests.has(job)) repeats++;
  else digests.set(job, digest);
  assert.equal(digest, digests.get(job), `job ${job} (${name}) changed its result`);
}

/** Tensors with long, uneven lives fragment the heap, and show whether anything writes over them. */
function replaceResident(slot, size) {
  const old = residents[slot];
  if (old) {
    assert.ok(
      ht.scope(() => old.equal(slot).all().item()),
      `resident ${slot} was overwritten`,
    );
    old.dispose();
  }
  residents[slot] = size && ht.full([size], slot, { dtype: 'uint8' });
}

const mebibytes = (bytes) => (bytes / 2 ** 20).toFixed(0);
const folder = await mkdtemp(join(tmpdir(), 'halftensor-soak-'));
const heapSizes = [];
try {
  console.log('| Seconds | Jobs | Heap, MiB | Peak data, MiB | Resident set, MiB |\n|---|---|---|---|---|');
  const start = performance.now();
  for (let report = 1; report <= REPORTS; report++) {
    const due = (seconds * report) / REPORTS;
    while (performance.now() - start < 1000 * due) {
      const job = (digests.size + repeats) % jobCount;
      await runJob(job, folder);
      const g = new Random(seed + 1, job);
      assert.equal(caseFailure(g.pick(g.pick(referenceCases))), null);
      replaceResident(g.below(RESIDENTS), anySize(g, 2 ** 21));
      assert.equal(ht.memory().totalCount, residents.filter(Boolean).length, 'an allocation leaked');
    }
    const { physicalBytes, peakBytes } = ht.memory();
    heapSizes.push(physicalBytes);
    const sizes = [physicalBytes, peakBytes, process.memoryUsage.rss()].map(mebibytes);
    console.log(`| ${[due, digests.size + repeats, ...sizes].join(' | ')} |`);
  }
} finally {
  await rm(folder, { recursive: true });
}

residents.forEach((_, slot) => replaceResident(slot, 0));
assert.equal(ht.memory().totalBytes, 0);
assert.ok(repeats >= 3 * jobCount, 'the machine was too busy to repeat the schedule');
assert.equal(heapSizes.at(-1), heapSizes[REPORTS / 2 - 1], 'the heap grew in the second half');
console.log(`${repeats} repeated jobs matched, and the heap did not grow in the second half.`);
