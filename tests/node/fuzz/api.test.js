import * as ht from 'halftensor';
import { MAX_BYTES, fuzzApi } from '../../fuzz/api/index.js';

await ht.init({ threads: 1, maxBytes: MAX_BYTES });

test.each([1, 2])('random calls give a right result or a TensorError, and leak nothing (seed %i)', (seed) => {
  expect([...fuzzApi({ seed, cases: 5000 })].slice(0, 5)).toEqual([]);
});
