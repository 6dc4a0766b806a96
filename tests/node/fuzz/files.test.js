import * as ht from 'halftensor';
import { fuzzFiles, MAX_BYTES } from '../../fuzz/files/cases.js';

await ht.init({ threads: 1, maxBytes: MAX_BYTES });

test('mutated files give a right result or a TensorError, and leak nothing', async () => {
  const { findings, counts } = await fuzzFiles({ seed: 1, cases: 5000 });
  expect(findings).toEqual([]);
  // A fuzzer whose files were all refused, or all harmless, would show little.
  expect(Object.entries(counts).filter(([, { read, refused }]) => read === 0 || refused === 0)).toEqual([]);
});
