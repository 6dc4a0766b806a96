// Valid arguments for each call, the receiver first. `g` is an Operands.
import { FLOATS, sizeOf } from '../../api/ops/support/arrays.js';
import { ARRAY_CALLS } from './arrays.js';
import { DTYPES, INTEGERS, each } from './operands.js';
import { SIGNAL_CALLS } from './signals.js';

/** For calls on a tensor of rank 1 or more and one of its axes. */
const alongAxis = (make, constraints) => (g) => {
  const x = g.tensor(g.shape({ minRank: 1, ...constraints }));
  const axis = g.index(x.rank);
  return [x, ...make(g, axis, x.shape.at(axis), x)];
};

const reduction = (constraints, options) => (g) => {
  const x = g.tensor(g.shape(constraints));
  const axis = x.rank === 0 || g.oneIn(4) ? undefined : g.oneIn(2) ? g.index(x.rank) : g.axes(x.rank);
  return [x, axis, g.options({ keepDims: g.oneIn(2), ...options })];
};

const packed = (g, shape) =>
  g.tensor(shape, { dtypes: ['uint8'], keepType: true, value: () => g.below(256) });
const coordinates = (g, x, count = x.rank) => x.shape.slice(0, count).map((size) => g.index(size));
const sliceBound = (g) => (g.oneIn(2) ? '' : g.between(-9, 9));
const sliceText = (g) => `${sliceBound(g)}:${sliceBound(g)}:${g.pick(['', 2, 3, -1, -2])}`;

/** Calls whose result, but for rounding and wrapping, is what float64 operands give. */
export const NUMERIC_CALLS = {
  ...each(
    `add sub mul div floorDiv mod pow maximum minimum equal notEqual less lessEqual greater greaterEqual
     logicalAnd logicalOr logicalXor rsub rdiv atan2 hypot`,
    (g) => {
      const shape = g.shape();
      const plain = g.pick([
        0,
        1,
        2,
        3,
        0.5,
        -1.5,
        g.list(shape.at(-1) ?? 1, () => g.below(4)),
        Float32Array.of(2),
      ]);
      return [g.tensor(g.within(shape)), g.oneIn(3) ? plain : g.tensor(g.within(shape))];
    },
  ),
  ...each(
    `neg abs sign square sqrt rsqrt reciprocal exp expm1 log log1p log2 sin cos tanh erf floor ceil trunc
     isNaN isInf isFinite logicalNot relu sigmoid silu softplus hardSigmoid hardSwish clone contiguous nonzero
     exp2 log10 tan asin acos atan sinh cosh asinh acosh atanh`,
    (g) => [g.tensor()],
  ),
  round: (g) => [g.tensor(), g.pick([undefined, 0, 3])],
  flatten(g) {
    const x = g.tensor(g.shape({ minRank: 1 }));
    return [x, ...g.list(2, () => g.below(x.rank)).sort((a, b) => a - b)];
  },
  nanToNum: (g) => [g.tensor(), { posInf: 3, negInf: -3, ...g.options({ nan: 2 }) }],
  clip: (g) => [g.tensor(), g.pick([null, 0, 1, -0.5]), g.pick([1, 2, 0.5])],
  gelu: (g) => [g.tensor(), g.options({ approximate: g.oneIn(2) })],
  leakyRelu: (g) => [g.tensor(), g.options({ slope: 0.5 })],
  elu: (g) => [g.tensor(), g.options({ alpha: 2 })],
  ...each('equals allClose', (g) => {
    const shape = g.shape({ limit: 2 });
    return [g.tensor(shape), g.tensor(shape)];
  }),

  ...each('all any norm logSumExp', reduction()),
  ...each('sum mean median', reduction({}, { skipNaN: true })),
  quantile: (g) => reduction({}, { skipNaN: true })(g).toSpliced(1, 0, g.pick([0, 0.25, 1, [], [0.1, 0.9]])),
  prod: reduction({ limit: 64 }),
  ...each('max min', reduction({ least: 1 }, { skipNaN: true })),
  ...each('variance std', reduction({}, { ddof: 1, skipNaN: true })),
  ...each(
    'argMax argMin',
    alongAxis((g, axis) => [axis, g.options({ keepDims: true })], { least: 1 }),
  ),
  ...each(
    'cumsum cummax cummin normalize softmax logSoftmax flip expandDims',
    alongAxis((g, axis) => [axis]),
  ),
  cumprod: alongAxis((g, axis) => [axis], { limit: 64 }),
  histogram: (g) => [g.tensor(), g.size(1), g.options({ range: [-1, 2] })],
  ...each(
    'sort argSort',
    alongAxis((g, axis) => [axis, g.options({ descending: g.oneIn(2) })]),
  ),
  topK: alongAxis((g, axis, length) => [g.between(0, length), { axis, largest: g.oneIn(2) }]),

  matmul(g) {
    const [m, k, n] = g.shape({ rank: 3, limit: g.oneIn(8) ? 300000 : 600 });
    const batch = g.shape({ rank: g.below(3), limit: 6 });
    const side = (matrix) => g.tensor(g.oneIn(6) ? [k] : [...g.within(batch), ...matrix]);
    return [side([m, k]), side([k, n])];
  },
  linear(g) {
    const x = g.float(g.shape({ minRank: 1 }));
    const outputs = g.size();
    return [x, g.float([outputs, x.shape.at(-1)]), g.oneIn(2) ? undefined : g.float([outputs])];
  },
  search(g) {
    const [n, d, q] = g.shape({ rank: 3, limit: g.oneIn(8) ? 300000 : 900 });
    const queries = g.oneIn(2) ? [d] : [q, d];
    if (g.oneIn(5)) {
      const options = { metric: 'hamming', ...g.options({ mask: g.mask([n]) }) };
      return [packed(g, [n, d]), packed(g, queries), g.size(), options];
    }
    const options = g.options({ metric: g.pick(['dot', 'cosine', 'l2']), mask: g.mask([n]) });
    const rows = g.tensor([n, d], { dtypes: [...FLOATS, 'int8', 'uint8'] });
    return [rows, g.float(queries), g.size(), options];
  },
  searchTables(g) {
    const [most, d, q] = g.shape({ rank: 3, limit: g.oneIn(8) ? 100000 : 900 });
    const sizes = g.list(g.between(1, 4), () => g.below(most + 1));
    const signs = g.oneIn(3);
    const dtypes = [g.pick(['float32', 'float16', 'int8', 'uint8'])];
    const table = (n) =>
      signs ? packed(g, [n, Math.ceil(d / 8)]) : g.tensor([n, d], { dtypes, keepType: true });
    const options = g.options({
      metric: g.pick(['dot', 'cosine', 'l2']),
      mask: g.mask([sizes.reduce((sum, n) => sum + n)]),
      scales: sizes.map((n) => g.tensor([n], { dtypes: ['float32'], keepType: true })),
    });
    return [sizes.map(table), g.float(g.oneIn(2) ? [d] : [q, d]), g.size(), { ...options, signs }];
  },
  packBits: (g) => [g.tensor(g.shape(), { dtypes: ['bool', 'uint8', 'int16', 'int64'], keepType: true })],
  unpackBits(g) {
    const x = packed(g, g.shape());
    const bits = 8 * (x.shape.at(-1) ?? 1);
    return [x, g.oneIn(2) ? undefined : g.between(-bits, bits + 9)];
  },
  ...each('layerNorm rmsNorm', (g, name) => {
    const x = g.tensor(g.shape({ minRank: 1 }));
    const vectors = g.list(name === 'rmsNorm' ? 1 : 2, () =>
      g.oneIn(3) ? undefined : g.float(x.shape.slice(-1)),
    );
    return [x, ...vectors, g.options({ eps: 0.25 })];
  }),
  rope(g) {
    const rows = g.shape({ minRank: 1, limit: 12 });
    const pairs = g.below(10);
    const isPartial = g.oneIn(2);
    const options = g.options({
      ...(g.oneIn(2) ? { offset: g.size() } : { positions: g.indices(g.within(rows), 100) }),
      ...(g.oneIn(2)
        ? { base: 100 }
        : { frequencies: g.tensor([pairs], { dtypes: FLOATS, keepType: true }) }),
      interleaved: true,
    });
    const x = g.tensor([...rows, 2 * pairs + (isPartial ? g.below(4) : 0)]);
    return [x, isPartial ? { ...options, dimensions: 2 * pairs } : options];
  },
  sample: (g) => [
    g.tensor(g.shape({ minRank: 1, least: 1 }), { dtypes: FLOATS, value: () => g.below(9) }),
    { seed: g.below(1000), ...g.options({ temperature: g.below(3), topK: g.size(), topP: 0.8, minP: 0.1 }) },
  ],
  attention(g) {
    const [batch, keyHeads, group] = g.list(3, () => g.between(1, 2));
    const [queries, keys] = g.shape({ rank: 2, limit: g.oneIn(8) ? 4500 : 150 });
    const size = g.between(1, 9);
    const scores = [batch, keyHeads * group, queries, keys];
    const finite = (shape) => g.tensor(shape, { dtypes: FLOATS, value: () => g.between(-4, 4) / 2 });
    return [
      finite([batch, keyHeads * group, queries, size]),
      ...g.list(2, () => finite([batch, keyHeads, keys, size])),
      g.options({ mask: g.mask(g.within(scores)), bias: finite(g.within(scores)), causal: true, scale: 0.5 }),
    ];
  },

  ...SIGNAL_CALLS,
  ...ARRAY_CALLS,

  ...each('concat stack', (g, name) => {
    const shape = g.shape({ minRank: 1, limit: 24 });
    const axis = g.index(shape.length);
    const part = () => g.tensor(name === 'stack' ? shape : shape.with(axis, g.below(5)));
    return [g.list(g.between(1, 3), part), axis];
  }),
  where(g) {
    const shape = g.shape();
    return [g.mask(g.within(shape)), g.tensor(g.within(shape)), g.tensor(g.within(shape))];
  },
  take: alongAxis((g, axis, length) => [g.indices(g.shape({ limit: 9 }), length), axis], { least: 1 }),
  takeAlongAxis: alongAxis(
    (g, axis, length, x) => [g.indices(x.shape.with(axis, g.below(6)), length), axis],
    { least: 1 },
  ),
  tile: (g) => [g.tensor(), g.shape({ limit: 6 })],
  pad: alongAxis((g, axis, length, x) => [
    x.shape.map(() => [g.below(2), g.pick([0, 1, 2, 7])]),
    x.size === 0 || g.oneIn(2) ? g.below(2) : { mode: g.pick(['reflect', 'edge', 'wrap']) },
  ]),
  ...each('tril triu', (g) => [g.tensor(g.shape({ minRank: 2 })), g.between(-5, 5)]),

  get: alongAxis((g, axis, length, x) => coordinates(g, x, g.between(0, x.rank)), { least: 1 }),
  slice: alongAxis((g, axis, length, x) =>
    g.shuffled([...g.list(g.between(0, x.rank), () => sliceText(g)), g.pick([null, '...'])]),
  ),
  reshape: alongAxis((g, axis, length, x) => [
    x.size > 0 && g.oneIn(2) ? [length, -1] : g.shuffled([...x.shape, 1]),
  ]),
  transpose: alongAxis((g, axis, length, x) => [g.oneIn(3) ? undefined : g.shuffled(x.shape.keys())]),
  swapAxes: alongAxis((g, axis, length, x) => [axis, g.index(x.rank)]),
  narrow: alongAxis((g, axis, length) => [axis, length >> 1, g.below((length >> 1) + 1)]),
  unfold: alongAxis((g, axis, length) => [axis, g.between(0, length), g.size(1)]),
  squeeze: (g) => [g.tensor([1, ...g.shape()]), g.pick([0, undefined])],
  split: alongAxis((g, axis, length) => [
    g.oneIn(2) ? length || 1 : [length >> 1, length - (length >> 1)],
    axis,
  ]),
  broadcastTo(g) {
    const shape = g.shape();
    return [g.tensor(g.within(shape)), shape];
  },
  ensureShape: alongAxis((g, axis, length, x) => [x.shape.with(axis, -1)]),
};

/** Calls whose result depends on the dtype, so that only the layout may change. */
export const TYPED_CALLS = {
  ...each('toArray toTypedArray toBytes toString toTensorProto', (g) => [g.tensor()]),
  toOnnx: (g) => [g.tensor(g.shape(), { dtypes: DTYPES.filter((dtype) => !/float8|bfloat/.test(dtype)) })],
  item: (g) => [g.tensor(g.shape({ least: 1, limit: 1 }))],
  to: (g) => [g.tensor(), g.pick(DTYPES)],
  bitcast: (g) => [
    g.tensor(g.shape(), { dtypes: ['float16', 'bfloat16', 'int16'] }),
    g.pick(['uint16', 'float16']),
  ],
  getObject: alongAxis((g, axis, length, x) => coordinates(g, x), { least: 1 }),
  getFloat(g) {
    const x = g.float(g.shape({ least: 1 }));
    return [x, ...coordinates(g, x)];
  },
  setFloat(g) {
    const x = g.tensor(g.shape({ least: 1 }), { dtypes: FLOATS, writable: true });
    return [x, g.pick([0.1, -2, 1e9, NaN]), ...coordinates(g, x)];
  },
  setObject(g) {
    const x = g.target(g.shape({ least: 1 }));
    return [x, g.below(2), ...coordinates(g, x)];
  },
  fill: (g) => [g.target(), g.pick([0, 1, 2.5, 100])],
  copyFrom(g) {
    const x = g.target(g.shape({ least: 1 }));
    return [x, g.oneIn(4) ? x.flip() : g.tensor(g.within(x.shape))];
  },
  put(g) {
    const x = g.target(g.shape({ minRank: 1, least: 1 }));
    const axis = g.below(x.rank);
    const indices = g.indices(g.shape({ limit: 9 }), x.shape[axis]);
    const values = g.tensor(g.within(x.shape.toSpliced(axis, 1, ...indices.shape)));
    return [x, indices, values, { axis, accumulate: g.oneIn(2) }];
  },
  putAlongAxis(g) {
    const x = g.target(g.shape({ minRank: 1, least: 1 }));
    const axis = g.below(x.rank);
    const indices = g.indices(x.shape.with(axis, g.below(6)), x.shape[axis]);
    return [x, indices, g.tensor(g.within(indices.shape)), axis, { accumulate: g.oneIn(2) }];
  },
  fillWhere(g) {
    const x = g.target();
    return [x, g.mask(g.within(x.shape)), g.oneIn(2) ? 1 : g.tensor(g.within(x.shape))];
  },
  diff: alongAxis((g, axis) => [axis]),
  copyTo(g) {
    const shape = g.shape();
    return [g.tensor(shape), g.oneIn(2) ? g.target(shape) : new Float64Array(sizeOf(shape))];
  },
  set(g) {
    const x = g.target(g.shape({ minRank: 1, least: 1 }));
    const count = g.between(0, x.rank);
    return [x, g.tensor(g.within(x.shape.slice(count))), ...coordinates(g, x, count)];
  },

  ...each('zeros ones', (g) => [g.shape(), g.options({ dtype: g.pick(DTYPES) })]),
  full: (g) => [g.shape(), g.pick([0, 1, 2.5]), g.options({ dtype: g.pick(DTYPES) })],
  ...each('rand randn', (g) => [g.shape(), { seed: g.below(1000), dtype: g.pick(FLOATS) }]),
  randint: (g) => [g.below(5), g.between(5, 99), g.shape(), { seed: g.below(1000), dtype: g.pick(INTEGERS) }],
  permutation: (g) => [g.size(), { seed: g.below(1000) }],
  arange: (g) => [
    g.between(-9, 9),
    g.between(-9, 9),
    g.pick([1, -2, 0.5]),
    g.options({ dtype: g.pick(FLOATS) }),
  ],
  linspace: (g) => [g.between(-9, 9), g.between(-9, 9), g.size()],
  eye: (g) => [g.below(9)],
  tensor: (g) => [g.tensor().toArray(), g.options({ dtype: g.pick(FLOATS) })],
  fromBytes(g) {
    const x = g.tensor();
    return [x.toBytes(), { shape: x.shape, dtype: x.dtype }];
  },
};

export const WRITING_CALLS = new Set([
  'setFloat',
  'setObject',
  'fill',
  'copyFrom',
  'copyTo',
  'set',
  'put',
  'putAlongAxis',
  'fillWhere',
]);
