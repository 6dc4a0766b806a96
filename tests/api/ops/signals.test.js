// What the fixtures of convolution, pooling, resizing and the transforms cannot show.
import * as ht from 'halftensor';
import { expectRefusal } from '../tensor/support.js';

await ht.init();

const ones = (...shape) => ht.ones(shape);
const image = () => ones(1, 4, 5, 6);
const filters = () => ones(2, 4, 3, 3);

test.each([
  ['SHAPE', /conv2d.*window of \[7,3\].*axis 2 of \[1,4,5,6\]/, () => image().conv2d(ones(2, 4, 7, 3))],
  [
    'SHAPE',
    /dilation \[1,4\] and padding \[1,1\].*axis 3/,
    () => image().conv2d(filters(), { dilation: [1, 4], padding: 1 }),
  ],
  ['SHAPE', /\[2,3,3,3\] for the 4 channels of \[1,4,5,6\]/, () => image().conv2d(ones(2, 3, 3, 3))],
  ['SHAPE', /\[3,2,3,3\].*groups of 2/, () => image().conv2d(ones(3, 2, 3, 3), { groups: 2 })],
  ['SHAPE', /\[2,4,0,3\]/, () => image().conv2d(ones(2, 4, 0, 3))],
  ['SHAPE', /bias of \[2\], got \[4\]/, () => image().conv2d(filters(), ones(4))],
  ['SHAPE', /conv1d: needs \[channels, length\].*\[1,4,5,6\]/, () => image().conv1d(ones(2, 4, 3))],
  ['SHAPE', /\[in, out \/ groups.*\[2,4,3,3\]/, () => image().convTranspose2d(filters())],
  [
    'SHAPE',
    /padding \[9,9\].*axis 2 of \[1,4,5,6\]/,
    () => image().convTranspose2d(ones(4, 1, 3, 3), { padding: 9 }),
  ],
  ['SHAPE', /over 2\^31 - 1/, () => image().convTranspose2d(ones(4, 1, 1, 1), { stride: 2 ** 30 })],
  ['SHAPE', /maxPool2d.*\[6,6\].*\[1,4,5,6\]/, () => image().maxPool2d(6)],
  ['SHAPE', /padding \[2,2\] of \[1,4,5,6\].*spans 2/, () => image().avgPool2d(2, { padding: 2 })],
  [
    'SHAPE',
    /at most 2\^31 - 1/,
    () =>
      ones(1)
        .to('uint8')
        .broadcastTo([1, 2 ** 32 - 1])
        .resize([1, 1]),
  ],
  ['SHAPE', /resize.*\[5\]/, () => ones(5).resize([2, 2])],
  ['SHAPE', /\[2,2\] from the empty \[0,3\]/, () => ones(0, 3).resize([2, 2])],
  ['SHAPE', /\[8\]; rfft takes real/, () => ones(8).fft()],
  ['SHAPE', /frames of 16 need.*9.*\[8\]/, () => ones(8).stft(16)],
  ['SHAPE', /window of \[1\] to \[4\], got \[5\]/, () => ones(8).stft(4, { window: ones(5) })],
  ['SHAPE', /window of 7 does not fit axis 3 of \[1,4,5,6\]/, () => image().unfold(-1, 7, 1)],
  ['SHAPE', /variance \[3\].*\[1,4,5,6\]/, () => image().batchNorm(ones(4), ones(3))],
  ['SHAPE', /\[1,4,5,6\].*3 equal groups/, () => image().groupNorm(3)],
  ['SHAPE', /axis 0 of \[0\] has no values/, () => ones(0).pad(1, { mode: 'edge' })],
  ['INDEX', /rfft/, () => ones(8).rfft({ axis: 1 })],
  ['INDEX', /ifft/, () => ones(8, 2).ifft({ axis: 1 })],
  ['ARGUMENT', /stride must be from 1/, () => image().conv2d(filters(), { stride: 0 })],
  [
    'ARGUMENT',
    /stride must be an integer, or a list of 2/,
    () => image().conv2d(filters(), { stride: [1, 1, 1] }),
  ],
  ['ARGUMENT', /padding must be from 0/, () => image().conv2d(filters(), { padding: -1 })],
  ['ARGUMENT', /padding must be 'same'/, () => image().conv2d(filters(), { padding: [1, 1, 1, 1] })],
  ['ARGUMENT', /padding must be 'same'/, () => image().conv2d(filters(), { padding: 'full' })],
  ['ARGUMENT', /groups must be/, () => image().conv2d(filters(), { groups: 0 })],
  [
    'ARGUMENT',
    /outputPadding \[1,1\] must be below/,
    () => image().convTranspose2d(ones(4, 1, 3, 3), { outputPadding: 1 }),
  ],
  ['ARGUMENT', /unknown option "dilation"/, () => image().avgPool2d(2, { dilation: 2 })],
  ['ARGUMENT', /\[height, width\], got \[3\]/, () => image().resize([3])],
  [
    'ARGUMENT',
    /antialias.*need the mode/,
    () => image().resize([3, 3], { mode: 'nearest', antialias: true }),
  ],
  ['ARGUMENT', /n must be 1 or more/, () => ones(8).rfft({ n: 0 })],
  ['ARGUMENT', /step of 1 or more/, () => image().unfold(0, 1, 0)],
  ['ARGUMENT', /left out with the mode 'wrap'/, () => image().pad(1, 0, { mode: 'wrap' })],
  ['ARGUMENT', /mode must be one of.*constant/, () => image().pad(1, { mode: 'symmetric' })],
  ['DTYPE', /conv1d/, () => ht.tensor([['a']]).conv1d(ones(1, 1, 1))],
  ['DTYPE', /float dtype/, () => ht.hannWindow(4, { dtype: 'int32' })],
  ['OUT_OF_MEMORY', /conv2d/, () => image().conv2d(filters(), { padding: 2 ** 30 - 9 })],
  ['OUT_OF_MEMORY', /resize/, () => image().resize([2 ** 20, 2 ** 20])],
  ['OUT_OF_MEMORY', /irfft/, () => ones(8, 2).irfft({ n: 2 ** 40 })],
])('%s: %s', (code, message, call) => {
  expectRefusal(code, () => ht.scope(call), message);
});

test('unfold is a view, which can be written unless its windows overlap', () => {
  ht.scope(() => {
    const x = ht.arange(7);
    x.unfold(0, 2, 3).fill(9);
    expect(x.toArray()).toEqual([9, 9, 2, 9, 9, 5, 6]);
    expect(() => x.unfold(0, 3, 2).fill(0)).toThrow(/read-only/);
  });
});

test('pad repeats text too, and takes a constant with its mode', () => {
  ht.scope(() => {
    const padded = (...rest) =>
      ht
        .scope(() => ht.tensor([...'abc']).pad(2, ...rest))
        .toArray()
        .join('');
    const modes = ['reflect', 'edge', 'wrap'].map((mode) => padded({ mode }));
    expect([...modes, padded('-', { mode: 'constant' })]).toEqual([
      'cbabcba',
      'aaabccc',
      'bcabcab',
      '--abc--',
    ]);
  });
});

test.each([3, 4])('an image of %i interleaved channels is resized as its planes are', (channels) => {
  for (const width of [1, 7, 8, 9, 10, 16, 17, 101]) {
    ht.scope(() => {
      const planes = ht
        .rand([13, width, channels], { seed: width })
        .mul(256)
        .to('uint8')
        .transpose([2, 0, 1]);
      const resized = (x) => x.resize([5, 11], { mode: 'bicubic', antialias: true }).toArray();
      expect(resized(planes)).toEqual(resized(planes.clone()));
    });
  }
});

test('a NaN anywhere wins in each window that holds it, and in no other', () => {
  const [height, width] = [5, 21];
  for (const [size, stride, padding] of [
    [3, 2, 1],
    [3, 2, 0],
    [2, 2, 0],
    [3, 1, 1],
    [5, 3, 2],
  ]) {
    for (let at = 0; at < height * width; at++) {
      ht.scope(() => {
        const x = ht.rand([1, height, width], { seed: 1 });
        const place = [Math.floor(at / width), at % width];
        const pooled = x.setFloat(NaN, 0, ...place).maxPool2d(size, { stride, padding, ceilMode: true });
        const holds = (axis) => (i) =>
          place[axis] - i * stride + padding >= 0 && place[axis] - i * stride + padding < size;
        const [rows, columns] = [0, 1].map((axis) =>
          [...Array(pooled.shape[axis + 1]).keys()].filter(holds(axis)),
        );
        expect(pooled.get(0).isNaN().nonzero().toArray()).toEqual(
          rows.flatMap((row) => columns.map((column) => [row, column])),
        );
      });
    }
  }
});

test.each([
  ['float16', -Infinity],
  ['float64', -Infinity],
  ['float8_e4m3fn', -448],
  ['int8', -128],
  ['int32', -(2 ** 31)],
  ['bool', false],
])('a dilated window that steps over all of a %s input gives its lowest value', (dtype, lowest) => {
  const pooled = ht.scope(() => ht.ones([1, 1], { dtype }).maxPool1d(2, { dilation: 2, padding: 1 }).item());
  expect(pooled).toBe(lowest);
});

test('a line that is not finite leaves its neighbours alone', () => {
  ht.scope(() => {
    const x = ht.rand([4, 30], { seed: 1 });
    const others = () => x.rfft().slice('1:').toArray();
    const before = others();
    x.setFloat(NaN, 0, 3);
    expect(others()).toEqual(before);
  });
});

test('a prime length takes n log n time: a million values come back whole', () => {
  ht.scope(() => {
    const n = 1_000_003;
    const x = ht.rand([n], { seed: 1 }).sub(0.5);
    expect(x.rfft().irfft({ n }).sub(x).abs().max().item()).toBeLessThan(2 * (4 + 20) * 2 ** -24);
  });
});
