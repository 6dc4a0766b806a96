import * as ht from 'halftensor';
import { Finding, check } from './outcome.js';
import { fuzzExtremes } from './extremes.js';
import { fuzzQuantized } from './quantized.js';
import { fuzzSequence } from './sequences.js';
import { fuzzTensors } from './tensors.js';

/** Small enough that a huge size is refused instead of filled. */
export const MAX_BYTES = '2m';

const FUZZERS = [
  fuzzTensors,
  fuzzTensors,
  fuzzTensors,
  fuzzExtremes,
  fuzzSequence,
  fuzzSequence,
  fuzzQuantized,
];

function runCase(seed, index, log) {
  const before = ht.memory();
  ht.scope(() => void FUZZERS[index % FUZZERS.length](seed, index, log));
  const after = ht.memory();
  check(
    after.totalCount === before.totalCount && after.totalBytes === before.totalBytes,
    `left ${after.totalCount - before.totalCount} allocations behind`,
  );
}

/** A failed case runs again, to tell its calls; describing every case would take most of the time. */
function describeCalls(seed, index) {
  const calls = [];
  try {
    runCase(seed, index, (call) => calls.push(call));
  } catch {
    // It has been reported.
  }
  return calls;
}

/** Yields a description of each case from `first` on that finds a fault. */
export function* fuzzApi({ seed, first = 0, cases }) {
  for (let index = first; index < first + cases; index++) {
    try {
      runCase(seed, index);
    } catch (error) {
      const problem = error instanceof Finding ? error.message : error.stack;
      yield [`case ${index} of seed ${seed}: ${problem}`, ...describeCalls(seed, index)].join('\n    ');
    }
  }
}
