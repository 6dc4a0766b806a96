// Valid arguments for the calls on images and signals, as in calls.js.
import { FLOATS } from '../../api/ops/support/arrays.js';
import { DTYPES, each } from './operands.js';

const batchOf = (g) => g.pick([[], [1], [2], [0]]);
const lengthsOf = (g, axes) => g.shape({ rank: axes, least: 1, limit: g.oneIn(8) ? 2500 : 200 });

/** A window that fits. `widest` is the most padding of a side, given the window's span. */
function windowOver(g, lengths, widest, dilates = true) {
  const axes = lengths.map((length) => {
    const [size, dilation] = [g.pick([1, 2, 3, 3, 5, 33]), dilates ? g.pick([1, 1, 2, 3]) : 1];
    const span = (size - 1) * dilation + 1;
    const padding = g.list(2, () => g.between(0, widest(span)));
    const fits = padding[0] + length + padding[1] >= span;
    return fits ? { size, dilation, padding } : { size: 1, dilation, padding: [0, 0] };
  });
  const [sizes, dilation, padding] = ['size', 'dilation', 'padding'].map((key) =>
    axes.map((axis) => axis[key]),
  );
  const stride = lengths.map(() => g.pick([1, 1, 2, 2, 3, 17]));
  return [sizes, { stride, padding: g.oneIn(4) ? 'same' : padding, ...(dilates && { dilation }) }];
}

function convolution(g, name) {
  const lengths = lengthsOf(g, name.endsWith('1d') ? 1 : 2);
  const isTransposed = name.includes('Transpose');
  const [groups, inputs, outputs] = [g.between(1, 3), g.pick([0, 1, 1, 1, 2, 5]), g.pick([0, 1, 1, 2, 7])];
  const [drawn, options] = windowOver(g, lengths, (span) => (isTransposed ? (span - 1) >> 1 : 3));
  const sizes = drawn.map((size, axis) => (axis > 0 || lengths.length === 1 || size < 33 ? size : 1));
  if (isTransposed) {
    options.stride = options.stride.map((step) => Math.min(step, 4));
    options.outputPadding = options.stride.map((step) => g.below(step));
    if (sizes[0] !== drawn[0]) options.padding = 0;
  }
  const weight = g.float([
    ...(isTransposed ? [groups * inputs, outputs] : [groups * outputs, inputs]),
    ...sizes,
  ]);
  const bias = g.oneIn(2) ? undefined : g.float([groups * outputs]);
  return [g.tensor([...batchOf(g), groups * inputs, ...lengths]), weight, bias, { ...options, groups }];
}

function pooling(g, name) {
  const lengths = lengthsOf(g, name.endsWith('1d') ? 1 : 2);
  const isMax = name.startsWith('max');
  const [sizes, options] = windowOver(g, lengths, (span) => span - 1, false);
  const more = g.options({ ceilMode: true, ...(!isMax && { countIncludePad: false }) });
  // With 'same', any dilation fits.
  const dilated = isMax && g.oneIn(3) && { dilation: g.between(2, 3), padding: 'same' };
  // A window may then hold only padding, and this float has no -Infinity for it.
  const dtypes = DTYPES.filter((dtype) => !dilated || dtype !== 'float8_e4m3fn');
  return [
    g.tensor([...batchOf(g), g.pick([0, 1, 1, 3]), ...lengths], { dtypes }),
    sizes,
    { ...options, ...more, ...dilated },
  ];
}

function fourier(g, name) {
  const shape = g.oneIn(6) ? [g.between(2, 1500)] : g.shape({ minRank: 1, least: 2, limit: 300 });
  const x = g.tensor(name === 'rfft' ? shape : [...shape, 2], { value: () => g.below(2) });
  const n =
    shape.includes(1) || g.oneIn(2) ? g.pick([g.size(1), g.between(1, x.size > 200 ? 300 : 700)]) : undefined;
  return [x, { n, ...g.options({ axis: g.index(shape.length) }) }];
}

function channelNorm(g, name) {
  const [groups, width] = [g.between(1, 3), g.below(4)];
  const vector = (value) => g.tensor([groups * width], { dtypes: FLOATS, value });
  const statistics = name === 'groupNorm' ? [groups] : [vector(), vector(() => g.between(1, 4))];
  const x = g.tensor([g.below(3), groups * width, ...g.shape({ rank: g.below(3), limit: 30 })]);
  return [
    x,
    ...statistics,
    ...g.list(2, () => (g.oneIn(3) ? undefined : vector())),
    g.options({ eps: 0.25 }),
  ];
}

export const SIGNAL_CALLS = {
  ...each('conv1d conv2d convTranspose1d convTranspose2d', convolution),
  ...each('maxPool1d maxPool2d avgPool1d avgPool2d', pooling),
  ...each('fft ifft rfft irfft', fourier),
  ...each('batchNorm groupNorm', channelNorm),
  resize(g) {
    const leading = g.shape({ rank: g.below(3), limit: 6 });
    const sides = lengthsOf(g, 2);
    const mode = g.pick(['nearest', 'bilinear', 'bicubic']);
    const options = mode === 'nearest' ? { mode } : g.options({ mode, antialias: true, alignCorners: true });
    const size = g.shuffled([g.oneIn(10) ? 300 : g.size(), g.size()]);
    // Bytes are rounded between the passes, so their twin has bytes too.
    const bytes = { dtypes: ['uint8'], keepType: true, value: () => g.below(256) };
    if (g.oneIn(4)) return [g.tensor([...sides, g.between(3, 4)], bytes).transpose([2, 0, 1]), size, options];
    const others = { dtypes: DTYPES.filter((dtype) => dtype !== 'uint8'), value: () => g.below(2) };
    return [g.tensor([...leading, ...sides], g.oneIn(3) ? bytes : others), size, options];
  },
  stft(g) {
    const size = g.size(1);
    const x = g.tensor([...g.shape({ rank: g.below(2), limit: 4 }), size + g.size()], {
      value: () => g.below(2),
    });
    const window = g.tensor([g.between(1, size)], { dtypes: FLOATS, value: () => g.below(3) });
    return [x, size, g.options({ hop: g.size(1), window, center: false })];
  },
  hannWindow: (g) => [g.size(), g.options({ dtype: g.pick(FLOATS) })],
};
