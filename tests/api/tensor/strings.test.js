import * as ht from 'halftensor';
import { expectRefusals, scopedTest } from './support.js';

const WORDS = [
  ['été', ''],
  ['\ufeffmark\0', '😀'],
];

scopedTest('text comes back as it went in', () => {
  const words = ht.tensor(WORDS);
  expect([words.dtype, words.toArray(), words.numBytes]).toEqual(['string', WORDS, 5 + 8 + 4]);
  expect(ht.tensor('one').item()).toBe('one');
  expect(ht.zeros([2], { dtype: 'string' }).toArray()).toEqual(['', '']);
});

scopedTest('views and copies keep their text when the parent is gone', () => {
  const words = ht.tensor(WORDS);
  const column = words.slice('::-1', 1);
  const copies = [words.transpose().flatten(), words.transpose().clone().flatten()];
  words.dispose();
  expect([column.toArray(), column.getObject(0)]).toEqual([['😀', ''], '😀']);
  column.dispose();
  // Takes over the freed blocks, so that a copy which still pointed there would show it.
  for (let bytes = 8; bytes <= 96; bytes += 8) ht.full([bytes], 0x21, { dtype: 'uint8' });
  for (const copy of copies) expect(copy.toArray()).toEqual(['été', '\ufeffmark\0', '', '😀']);
});

scopedTest('they refuse arithmetic, writes and raw access', () => {
  const words = ht.tensor(WORDS);
  const numbers = ht.zeros([2, 2], { dtype: 'int64' });
  expectRefusals('DTYPE', [
    () => words.add(1),
    () => words.sum(),
    () => words.to('int32'),
    () => words.getFloat(0, 0),
    () => words.fill(0),
    () => words.setObject('a', 0, 0),
    () => words.copyFrom(words),
    () => words.copyTo(numbers),
    () => words.copyTo(new BigInt64Array(4)),
    () => words.view(),
    () => words.toBytes(),
    () => words.bitcast('int64'),
    () => numbers.bitcast('string'),
    () => words.pointer(),
  ]);
});
