import * as ht from 'halftensor';
import { readCases, testCases } from './support/cases.js';

await ht.init();

const REFERENCES = {
  'NumPy and ml_dtypes': `create convert views assemble arrange binary unary reduce statistics order products
    einsum linalg search bits fourier`,
  PyTorch: 'neural attention convolution pooling resize',
  transformers: 'sampling',
};

const called = new Set();

for (const [reference, families] of Object.entries(REFERENCES)) {
  for (const family of families.split(/\s+/)) {
    const cases = await readCases(family);
    for (const { call } of cases) called.add(call);
    describe(`${family} against ${reference}`, () => testCases(cases));
  }
}

/** What computes nothing, or has fixtures of another kind, by the folder of tests/ that tests it instead. */
const NOT_OPERATIONS = {
  'api/tensor':
    'constructor fromBytes item toTypedArray toBytes getObject view toString elements scalars copyTo setFloat valueOf toJSON',
  'api/lifetimes': 'scope memory trackAllocations liveAllocations',
  'api/files':
    'load loadTensor open toBlob fromOnnx toOnnx fromImageData toImageData fromTensorProto toTensorProto',
  'api/quantized': 'quantize',
  'api/types': 'ensureShape pointer',
  node: 'init features save',
};

test('every function and every method of Tensor has fixtures, unless it computes nothing', () => {
  const members = Object.entries(Object.getOwnPropertyDescriptors(ht.Tensor.prototype));
  const methods = members.filter(([, { value }]) => value).map(([name]) => name);
  const functions = Object.keys(ht)
    .filter((name) => /^[a-z]/.test(name))
    .flatMap((name) => (name === 'linalg' ? Object.keys(ht.linalg).map((key) => `linalg.${key}`) : name));
  const without = [...methods, ...functions].filter((name) => !called.has(name));
  expect(without.sort()).toEqual(Object.values(NOT_OPERATIONS).join(' ').split(' ').sort());
});
