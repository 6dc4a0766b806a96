// Every operation over awkward shapes and dtypes, in nanoseconds for each value. Usage: node sweep.js [PATTERN]
import * as ht from 'halftensor';
import { heading, row } from '../table.js';

await ht.init({ threads: 1 });

const SIZE = 2 ** 18;
const SQUARE = [512, 512];
const shaped =
  (...shape) =>
  (x) =>
    x
      .flatten()
      .slice(`:${shape[0] * shape[1]}`)
      .reshape(shape);
const typed = (dtype) => (x) =>
  (dtype.includes('int') ? x.mul(100) : dtype === 'bool' ? x.greater(0.5) : x).to(dtype);

/** The first is the usual case. */
const FORMS = {
  '[512, 512]': (x) => x,
  '[N, 3]': shaped(Math.floor(SIZE / 3), 3),
  '[3, N]': shaped(3, Math.floor(SIZE / 3)),
  '[N, 17]': shaped(Math.floor(SIZE / 17), 17),
  transposed: (x) => x.T,
  'every other': (x) => x.tile([1, 2]).slice(':', '::2'),
  ...Object.fromEntries(
    'float16 float64 float8_e4m3fn uint8 int32 int64 bool'.split(' ').map((dtype) => [dtype, typed(dtype)]),
  ),
};

const each = (names, make) => names.split(/\s+/).map((name) => make(name));

/** `x` and `y` have the form. The rest are made to fit it. */
const CALLS = [
  ...each(
    `neg abs sign square sqrt rsqrt reciprocal exp expm1 exp2 log log1p log2 log10 sin cos tan asin acos atan sinh cosh
     tanh asinh acosh atanh erf floor round isNaN logicalNot bitwiseNot bitCount nanToNum relu sigmoid silu gelu softplus
     elu hardSwish softmax logSoftmax layerNorm rmsNorm normalize clone nonzero unique histogram median tril`,
    (name) => `x.${name}()`,
  ),
  ...each(
    'add mul div floorDiv mod pow maximum atan2 hypot bitwiseAnd shiftLeft less equal logicalAnd',
    (name) => `x.${name}(y)`,
  ),
  ...each(
    'sum prod mean max any norm logSumExp std argMax cumsum cumprod cummax diff sort argSort median softmax',
    (name) => [`x.${name}(0)`, `x.${name}(1)`],
  ).flat(),
  ...[
    'x.equals(x)',
    'x.allClose(x)',
    'x.add(1)',
    'x.add(oneRow)',
    'x.add(oneColumn)',
    'x.less(1)',
    'x.clip(0, 1)',
    "x.to('bfloat16')",
    'x.T.clone()',
  ],
  ...[
    'x.sum(1, { skipNaN: true })',
    'x.topK(2)',
    'x.flip().clone()',
    'x.roll(1, 1)',
    'x.repeat(2, 1)',
    'x.tile([1, 2])',
  ],
  ...['x.pad(1)', 'ht.concat([x, y], 1)', 'ht.stack([x, y], -1)', 'ht.where(mask, x, y)', 'x.select(mask)'],
  ...[
    'y.fillWhere(mask, 1)',
    'x.take(rows, 0)',
    'x.take(columns, 1)',
    'x.takeAlongAxis(order, 1)',
    'y.put(rows, x)',
  ],
  ...[
    'y.putAlongAxis(order, x, 1)',
    'x.matmul(vector)',
    'oneColumn.T.matmul(x)',
    "ht.einsum('ij,ij->i', x, y)",
  ],
];

function operandsOf(form) {
  const [x, y] = [1, 2].map((seed) => form(ht.rand(SQUARE, { seed }).mul(0.98).add(0.01)));
  const [rows, columns] = x.shape.map((count) => ht.permutation(count, { seed: 3 }));
  const random = ht.rand(x.shape, { seed: 4 });
  const [oneRow, oneColumn] = [y.slice(':1').clone(), y.slice(':', ':1').clone()];
  return {
    ht,
    x,
    y,
    rows,
    columns,
    oneRow,
    oneColumn,
    vector: oneRow.get(0),
    mask: random.less(0.5),
    order: random.argSort(),
  };
}

function bestOf(work, milliseconds) {
  let best = Infinity;
  for (let end = performance.now() + milliseconds, runs = 0; runs < 3 || performance.now() < end; runs++) {
    const start = performance.now();
    work();
    best = Math.min(best, performance.now() - start);
  }
  return best;
}

function nanoseconds(call, operands) {
  const compiled = new Function(...Object.keys(operands), call);
  try {
    return (bestOf(() => ht.scope(() => compiled(...Object.values(operands))), 25) * 1e6) / SIZE;
  } catch (error) {
    if (error.code !== 'DTYPE') throw error;
  }
}

/** A time stands out if it is this many times the usual case's, and more than a few cycles. */
const [STEEP, NOTICEABLE] = [5, 1];

const forms = Object.values(FORMS).map(operandsOf);
heading('Sweep, one thread', 'Call', ...Object.keys(FORMS));
for (const call of CALLS.filter((text) => new RegExp(process.argv[2] ?? '').test(text))) {
  const times = forms.map((operands) => nanoseconds(call, operands));
  const cell = (time) =>
    time > Math.max(STEEP * times[0], NOTICEABLE) ? `**${time.toFixed(2)}**` : (time?.toFixed(2) ?? '');
  row(`\`${call}\``, ...times.map(cell));
}
