// A long random mix of sizes, threads, loads, errors and long-lived tensors. Results must not change, and the
// heap must stay near the peak of live data.
// Usage: npm run soak -- [--seconds 600] [--threads 2] [--seed 1]
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import * as ht from 'halftensor';
import { sizeOf } from '../api/ops/support/arrays.js';
import { caseFailure, readCases } from '../api/ops/support/cases.js';
import { Random } from '../fuzz/api/random.js';
import { Residents } from './residents.js';
import { WORKLOADS } from './workloads.js';

const HEAP_PER_PEAK = 1.5;
const HEAP_ALLOWANCE = 32e6;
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

const families = ['convert', 'binary', 'reduce', 'products', 'search', 'neural', 'attention'];
// The few huge ones would raise the peak, and the bound with it.
const isModest = ({ args }) => args.every((arg) => !arg?.operand || sizeOf(arg.shape) <= 2 ** 20);
const referenceCases = (await Promise.all(families.map(readCases))).map((cases) => cases.filter(isModest));
const g = new Random(seed, -1);
const residents = new Residents(g);
const digests = [];
let repeats = 0;

/** A new job, or now and then any earlier one again. */
async function runJob(folder) {
  const job = digests.length > 0 && g.oneIn(4) ? g.below(digests.length) : digests.length;
  const choices = new Random(seed, job);
  const name = choices.pick(Object.keys(WORKLOADS));
  const digest = createHash('sha1')
    .update(await WORKLOADS[name](choices, folder))
    .digest('hex');
  if (job < digests.length) repeats++;
  else digests.push(digest);
  assert.equal(digest, digests[job], `job ${job} (${name}) changed its result`);
}

const megabytes = (bytes) => (bytes / 1e6).toFixed(0);
const folder = await mkdtemp(join(tmpdir(), 'halftensor-soak-'));
try {
  console.log('| Seconds | Jobs | Heap, MB | Peak data, MB | Resident set, MB |\n|---|---|---|---|---|');
  const start = performance.now();
  for (let report = 1; report <= REPORTS; report++) {
    const due = (seconds * report) / REPORTS;
    while (performance.now() - start < 1000 * due) {
      await runJob(folder);
      if (g.oneIn(4)) assert.equal(caseFailure(g.pick(g.pick(referenceCases))), null);
      residents.change(g);
      const { totalCount, physicalBytes, peakBytes } = ht.memory();
      assert.equal(totalCount, residents.count, 'an allocation leaked');
      assert.ok(
        physicalBytes <= HEAP_PER_PEAK * peakBytes + HEAP_ALLOWANCE,
        `the heap is ${megabytes(physicalBytes)} MB, for a peak of ${megabytes(peakBytes)} MB`,
      );
    }
    const { physicalBytes, peakBytes } = ht.memory();
    const sizes = [physicalBytes, peakBytes, process.memoryUsage.rss()].map(megabytes);
    console.log(`| ${[due, digests.length + repeats, ...sizes].join(' | ')} |`);
  }
} finally {
  await rm(folder, { recursive: true });
}

residents.dispose();
assert.equal(ht.memory().totalBytes, 0);
console.log(`${repeats} repeated jobs matched, and the heap stayed within its bound.`);
