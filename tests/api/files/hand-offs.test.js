import * as ht from 'halftensor';
import {
  describeAndDispose,
  describeProto,
  describeTensor,
  expected,
  expectError,
  fixture,
  fixtureNames,
  join,
  toHex,
} from './support.js';

await ht.init();

describe('TensorProto', () => {
  test.each(fixtureNames(/\.pb$/))('%s reads as in TensorFlow', async (name) => {
    expect(describeProto(await fixture(name))).toEqual(expected[name]);
  });

  test.each(fixtureNames(/^proto\/(content|serialized|strings|empty)/))(
    "%s is written with TensorFlow's bytes",
    async (name) => {
      const bytes = await fixture(name);
      expect(toHex(ht.scope(() => ht.fromTensorProto(bytes).toTensorProto()))).toBe(toHex(bytes));
    },
  );

  const shapeOf = (size) => [0x12, 4, 0x12, 2, 0x08, size];

  test('a list may be unpacked, in pieces, and among unknown fields', () => {
    const bytes = join([0x38, 1], [0x08, 3], [0xf8, 0x07, 5], shapeOf(5), [0x3a, 2, 2, 3], [0x38, 4]);
    expect(ht.scope(() => ht.fromTensorProto(bytes).toArray())).toEqual([1, 2, 3, 4, 4]);
  });

  test('a view is written as its values', () => {
    const values = ht.scope(() =>
      ht
        .fromTensorProto(
          ht
            .tensor([
              [1, 2],
              [3, 4],
            ])
            .transpose()
            .toTensorProto(),
        )
        .toArray(),
    );
    expect(values).toEqual([
      [1, 3],
      [2, 4],
    ]);
  });

  test.each([
    ['no dtype', [], 'FORMAT', /no dtype/],
    ['a cut message', [0x08, 1, ...shapeOf(2), 0x22, 8, 0, 0], 'FORMAT', /truncated/],
    ['content of the wrong length', [0x08, 1, ...shapeOf(2), 0x22, 1, 0], 'FORMAT', /8 bytes.*has 1/],
    ['string lengths that do not add up', [0x08, 7, ...shapeOf(1), 0x22, 2, 5, 0x61], 'FORMAT', /add up/],
    [
      "ONNX's message of the same name",
      [0x08, 2, 0x10, 1, 0x4a, 8, 0, 0, 0, 0, 0, 0, 0, 0],
      'FORMAT',
      /ONNX/,
    ],
    ['a SavedModel', [0x08, 1, 0x12, 6, 0x12, 4, 0x0a, 2, 0x0a, 0], 'FORMAT', /not a number/],
    ['an unknown rank', [0x08, 1, 0x12, 2, 0x18, 1], 'SHAPE', /not fully defined/],
    ['a quantised dtype', [0x08, 11, ...shapeOf(1)], 'DTYPE', /qint8/],
    [
      '2 GiB from twelve bytes',
      [0x08, 1, 0x12, 8, 0x12, 6, 0x08, 128, 128, 128, 128, 2],
      'OUT_OF_MEMORY',
      /limit/,
    ],
  ])('refuses %s', (_, bytes, code, message) =>
    expectError(() => ht.fromTensorProto(Uint8Array.from(bytes)), code, message),
  );
});

describe('onnxruntime tensors', () => {
  test.each([
    ['float32', Float32Array.of(1.5, -2)],
    ['float64', Float64Array.of(0.1, 2)],
    ['int8', Int8Array.of(-1, 2)],
    ['uint16', Uint16Array.of(65535, 2)],
    ['int64', BigInt64Array.of(-(2n ** 63n), 2n)],
    ['bool', Uint8Array.of(1, 0)],
    ['string', ['été', '']],
  ])('%s comes in and goes out', (type, data) => {
    const tensor = ht.fromOnnx({ type, data, dims: [2, 1] });
    expect([tensor.dtype, tensor.shape]).toEqual([type, [2, 1]]);
    expect(tensor.toOnnx()).toEqual({ type, data, dims: [2, 1], location: 'cpu' });
    tensor.dispose();
  });

  test('float16 comes in as bits, and goes out as the best array that the runtime has', () => {
    const tensor = ht.fromOnnx({
      type: 'float16',
      data: Uint16Array.of(7, 0x3e00, 0x7d01).subarray(1),
      dims: [2],
    });
    const { data } = tensor.toOnnx();
    expect(data.constructor).toBe(globalThis.Float16Array ?? Uint16Array);
    expect([...new Uint16Array(data.buffer)]).toEqual([0x3e00, 0x7d01]);
    expect(describeAndDispose(ht.fromOnnx({ type: 'float16', data, dims: [2] }))).toEqual(
      describeTensor(tensor),
    );
    tensor.dispose();
  });

  test.each([
    ['a count that does not fit', { type: 'float32', data: new Float32Array(3), dims: [2] }, 'SHAPE'],
    ['data of another type', { type: 'float32', data: new Int32Array(2), dims: [2] }, 'DTYPE'],
    ['a 4-bit type', { type: 'int4', data: new Int8Array(1), dims: [2] }, 'DTYPE'],
    ['a tensor on the GPU', { type: 'float32', dims: [2], location: 'gpu-buffer' }, 'ARGUMENT'],
    ['nothing', null, 'ARGUMENT'],
  ])('fromOnnx refuses %s', (_, source, code) => expectError(() => ht.fromOnnx(source), code));

  test('toOnnx refuses bfloat16', () =>
    expectError(() => ht.scope(() => ht.zeros([1], { dtype: 'bfloat16' }).toOnnx()), 'DTYPE', /float32/));
});

describe('images', () => {
  const pixelsOf = (values) =>
    ht.scope(() => {
      const { width, height, data } = ht.tensor(values, { dtype: 'uint8' }).flip(1).toImageData();
      return { width, height, data: [...data] };
    });

  test('grey, RGB and RGBA go out as RGBA', () => {
    const grey = { width: 2, height: 1, data: [2, 2, 2, 255, 1, 1, 1, 255] };
    expect(pixelsOf([[1, 2]])).toEqual(grey);
    expect(pixelsOf([[[1], [2]]])).toEqual(grey);
    expect(
      pixelsOf([
        [
          [1, 2, 3],
          [4, 5, 6],
        ],
      ]).data,
    ).toEqual([4, 5, 6, 255, 1, 2, 3, 255]);
    expect(pixelsOf([[[1, 2, 3, 4]], [[5, 6, 7, 8]]])).toEqual({
      width: 1,
      height: 2,
      data: [1, 2, 3, 4, 5, 6, 7, 8],
    });
  });

  test('an image comes in as [height, width, 4], and goes out as an ImageData where there is one', () => {
    const data = Uint8ClampedArray.from({ length: 24 }, (_, index) => index);
    const tensor = ht.fromImageData({ data, width: 3, height: 2 });
    expect([tensor.dtype, tensor.shape, tensor.getObject(1, 0, 2)]).toEqual(['uint8', [2, 3, 4], 14]);
    const image = tensor.toImageData();
    expect([image.constructor, image.data]).toEqual([globalThis.ImageData ?? Object, data]);
    tensor.dispose();
  });

  test.each([
    ['floats', () => ht.zeros([2, 2]).toImageData(), 'DTYPE'],
    ['two channels', () => ht.zeros([2, 2, 2], { dtype: 'uint8' }).toImageData(), 'SHAPE'],
    ['no pixels', () => ht.zeros([0, 2], { dtype: 'uint8' }).toImageData(), 'SHAPE'],
    ['too few bytes', () => ht.fromImageData({ data: new Uint8Array(12), width: 2, height: 2 }), 'SHAPE'],
    ['a canvas', () => ht.fromImageData({ width: 2, height: 2 }), 'ARGUMENT'],
  ])('refuses %s', (_, call, code) => expectError(() => ht.scope(call), code));
});

describe('hand-offs and lifetimes', () => {
  test('what comes in joins the scope', async () => {
    const protos = await Promise.all(
      ['list-float32', 'list-string', 'string-content'].map((name) => fixture(`proto/${name}.pb`)),
    );
    const { totalCount } = ht.memory();
    ht.scope(() => {
      for (const bytes of protos) ht.fromTensorProto(bytes);
      ht.fromOnnx({ type: 'string', data: ['a'], dims: [] });
      ht.fromImageData({ data: new Uint8Array(4), width: 1, height: 1 });
    });
    expect(ht.memory().totalCount).toBe(totalCount);
  });

  test.each(['toTensorProto', 'toOnnx', 'toImageData'])('%s refuses a disposed tensor', (method) => {
    const tensor = ht.zeros([1, 1], { dtype: 'uint8' });
    tensor.dispose();
    return expectError(() => tensor[method](), 'DISPOSED', new RegExp(method));
  });
});
