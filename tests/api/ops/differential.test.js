import * as ht from 'halftensor';
import { readCases, testCases } from './support/cases.js';

await ht.init();

const REFERENCES = {
  'NumPy and ml_dtypes': 'create convert views assemble binary unary reduce order products search',
  PyTorch: 'neural attention',
};

for (const [reference, families] of Object.entries(REFERENCES)) {
  for (const family of families.split(' ')) {
    const cases = await readCases(family);
    describe(`${family} against ${reference}`, () => testCases(cases));
  }
}
