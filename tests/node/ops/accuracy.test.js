import { readFileSync } from 'node:fs';
import * as ht from 'halftensor';
import {
  DOCUMENTED_STRIDE,
  REFERENCES,
  hardInputs,
  ulpError,
  worstError,
  worstErrorOverRange,
} from '../../accuracy/ulp.js';

await ht.init();

const hard = hardInputs();

const manual = readFileSync(new URL('../../../docs/accuracy.md', import.meta.url), 'utf8');

test.each(Object.keys(REFERENCES))('float32 %s is as accurate as the manual says, and to 4 ULP', (name) => {
  const row = manual.split('\n').find((line) => line.startsWith(`| \`${name}\` `));
  // The larger of the two, since the relaxed binary does not fuse on every processor.
  const stated = Math.max(...row.match(/\d\.\d+/g).map(Number));
  expect(stated).toBeLessThanOrEqual(4);
  const found = [worstErrorOverRange(name, 67 * DOCUMENTED_STRIDE), worstError(name, hard)];
  expect(found.filter(({ error }) => error > stated)).toEqual([]);
});

test('the measure counts spacings, for subnormals too, and forgives no special value', () => {
  expect(ulpError(1 + 3 * 2 ** -23, 1)).toBe(3);
  expect(ulpError(1, 1 - 2 ** -24)).toBe(1);
  expect(ulpError(0, 5 * 2 ** -149)).toBe(5);
  expect([ulpError(0, -0), ulpError(1, NaN), ulpError(NaN, 1), ulpError(3e38, Infinity)]).toEqual(
    Array(4).fill(Infinity),
  );
});

test('the reference erf agrees with SciPy', () => {
  const known = [
    [1e-3, 0.0011283787909692363],
    [0.5, 0.5204998778130465],
    [-2, -0.9953222650189527],
    [4, 0.9999999845827421],
  ];
  for (const [x, value] of known) expect(Math.abs(REFERENCES.erf(x) / value - 1)).toBeLessThan(1e-14);
});
