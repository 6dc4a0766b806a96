import * as ht from 'halftensor';
import { readFixture } from '../../support/fixtures.js';
import { NARROW_FORMATS, decode } from '../ops/support/formats.js';
import { accounts, counting, expectRefusal, expectRefusals, scopedTest } from '../tensor/support.js';

const { JTensor } = ht;
const version1 = JSON.parse(new TextDecoder().decode(await readFixture('jtensor/version-1.json')));

describe('create', () => {
  test('copies in row-major order and disposes the tensor', () => {
    const before = accounts();
    const source = ht.scope(() => counting([2, 3], 'int32').transpose());
    const snapshot = JTensor.create(source);
    expect([source.isDisposed, accounts()]).toEqual([true, before]);
    expect([snapshot.dataType, snapshot.shape, snapshot.numDimensions]).toEqual(['int32', [3, 2], 2]);
    expect(snapshot.intValue()).toEqual(Int32Array.of(0, 3, 1, 4, 2, 5));
    expectRefusal('DISPOSED', () => JTensor.create(source));
    expectRefusals('ARGUMENT', [() => JTensor.create([1]), () => new JTensor()]);
  });

  scopedTest('disposes it on failure too', () => {
    const vast = ht.tensor('a').broadcastTo([2 ** 31]);
    expectRefusal('OUT_OF_MEMORY', () => JTensor.create(vast));
    expect(vast.isDisposed).toBe(true);
  });

  test('the result is immutable', () => {
    const snapshot = JTensor.create(counting([2]));
    snapshot.value().fill(9);
    snapshot.toJSON().shape.fill(9);
    expect(() => snapshot.shape.push(1)).toThrow();
    expect(() => (snapshot.dataType = 'int32')).toThrow();
    expect([snapshot.shape, [...snapshot.floatValue()]]).toEqual([[2], [0, 1]]);
  });
});

describe('values', () => {
  const GETTERS = {
    floatValue: ['float16', 'bfloat16', 'float32', 'float8_e4m3fn', 'float8_e5m2'],
    doubleValue: ['float64'],
    intValue: ['int32', 'scalar'],
    longValue: ['int64'],
    booleanValue: ['bool'],
    stringValue: ['string'],
  };

  test.each(Object.keys(GETTERS))('%s takes its own dtype and no other', (getter) => {
    for (const [name, json] of Object.entries(version1).filter(([name]) => name !== 'empty')) {
      const snapshot = JTensor.fromJSON(json);
      if (GETTERS[getter].includes(name)) expect(snapshot[getter]()).toEqual(snapshot.value());
      else expectRefusal('DTYPE', () => snapshot[getter]());
    }
  });

  test.each(NARROW_FORMATS)('every $dtype pattern widens exactly, and survives JSON', (format) => {
    const patterns = (format.width === 8 ? Uint8Array : Uint16Array).from(
      { length: 2 ** format.width },
      (_, i) => i,
    );
    const snapshot = JTensor.fromJSON(
      JSON.stringify(JTensor.create(ht.fromBytes(patterns, { dtype: format.dtype }))),
    );
    const values = snapshot.floatValue();
    expect(patterns.findIndex((bits) => !Object.is(values[bits], decode(format, bits)))).toBe(-1);
    expect(ht.scope(() => snapshot.toTensor().view().join())).toBe(patterns.join());
  });

  test('equals compares dtype, shape and bits', () => {
    const of = (values, dtype) => JTensor.create(ht.tensor(values, { dtype }));
    const snapshot = of([NaN, 0]);
    const others = [
      of([NaN, 0]),
      of([NaN, -0]),
      of([[NaN, 0]]),
      of([NaN, 0], 'float16'),
      snapshot.toJSON(),
      null,
    ];
    expect(others.map((other) => snapshot.equals(other))).toEqual([true, false, false, false, false, false]);
    expect([of([0], 'int32').equals(of([0])), of(['ab', '']).equals(of(['a', 'b']))]).toEqual([false, false]);
  });
});

describe('the JSON form, version 1', () => {
  const FLOATS = [1.5, -0, NaN, -3, 0.015625, 448];
  const EXPECTED = {
    ...Object.fromEntries(
      [...NARROW_FORMATS.map(({ dtype }) => dtype), 'float32', 'float64'].map((name) => [name, FLOATS]),
    ),
    int8: [-128, 127],
    int16: [-32_768, 32_767],
    int32: [-(2 ** 31), 2 ** 31 - 1],
    int64: [-(2n ** 63n), 2n ** 63n - 1n],
    uint8: [0, 255],
    uint16: [0, 65_535],
    uint32: [0, 2 ** 32 - 1],
    uint64: [0n, 2n ** 64n - 1n],
    bool: [true, false],
    string: ['été', '', '\ufffd\0'],
    scalar: [7],
    empty: [],
  };

  for (const [name, json] of Object.entries(version1)) {
    scopedTest(`${name} opens, and is written back the same through the heap`, () => {
      const snapshot = JTensor.fromJSON(json);
      expect([...snapshot.value()]).toEqual(EXPECTED[name]);
      const tensor = snapshot.toTensor();
      expect([tensor.toArray()].flat(Infinity)).toEqual(EXPECTED[name]);
      expect(JSON.stringify(structuredClone(JTensor.create(tensor).toJSON()))).toBe(JSON.stringify(json));
    });
  }

  test.each([
    [{ format: undefined }, /format/],
    [{ version: 2 }, /later halftensor/],
    [{ dataType: 'constructor' }, /dataType/],
    [{ shape: [-2] }, /shape/],
    [{ shape: '2' }, /shape/],
    [{ shape: [2 ** 40] }, /bytes/],
    [{ shape: [2, ...Array(32).fill(1)] }, /rank/],
    [{ data: 'AQ==' }, /2 bytes/],
    [{ data: '*' }, /base64/],
    [{ data: [1, 0] }, /base64/],
    [{ data: 'AgA=' }, /0 or 1/],
    [{ dataType: 'string' }, /lengths/],
    [{ dataType: 'string', lengths: [2] }, /lengths/],
    [{ dataType: 'string', lengths: [2, 1] }, /3 bytes/],
  ])('%j is refused', (change, message) => {
    expectRefusal('FORMAT', () => JTensor.fromJSON({ ...version1.bool, ...change }), message);
  });

  test('so is what is no such object', () => {
    for (const other of [null, [], '{"format":', '7']) expectRefusal('FORMAT', () => JTensor.fromJSON(other));
  });
});
