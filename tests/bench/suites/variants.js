// halftensor against itself: what narrow types, other layouts and odd sizes cost. Usage: node variants.js [PATTERN]
import * as ht from 'halftensor';
import { timeCalls } from '../calls.js';
import { atMost, duration, heading, row } from '../table.js';

const SQUARE = [1024, 1024];
const HALVES = ['float16', 'bfloat16'];

/** A call on fresh operands. `size` makes times comparable between works of different sizes. */
const work = (operands, call, size = 1) => ({ operands, call, size });
const of = (shape, dtype, scale) => ({ shape, dtype, scale });

const ELEMENTWISE = {
  add: (dtype, shape = SQUARE) => work([of(shape, dtype), of(shape, dtype)], (a, b) => a.add(b)),
  sum: (dtype, shape = SQUARE) => work([of(shape, dtype)], (x) => x.sum()),
  softmax: (dtype, shape = SQUARE) => work([of(shape, dtype)], (x) => x.softmax()),
  rmsNorm: (dtype, shape = SQUARE) =>
    work([of(shape, dtype), of([shape[1]], dtype)], (x, weight) => x.rmsNorm(weight)),
};

const product = (m, k, n, arrange = (a, b) => a.matmul(b)) =>
  work([of([m, k]), of([k, n])], arrange, m * k * n);
const linear = (rows, [outputs, inputs], scale) =>
  work(
    [of([rows, inputs]), of([outputs, inputs], 'float16', scale)],
    (x, weight) => x.linear(weight),
    outputs * inputs,
  );
const search = (rows, dtype, metric, scale) =>
  work([of([rows, 384], dtype, scale), of([384])], (table, query) => table.search(query, 10, { metric }));

const LARGE = [8192, 4096];
// Nearly all of these are subnormal in float16.
const TINY = 2e-5;

/** The name, the variant, what it is held against, and the most that it may cost. */
const ROWS = [
  ...HALVES.flatMap((dtype) =>
    Object.entries(ELEMENTWISE).map(([op, make]) => [
      `${dtype} \`${op}\`, against float32`,
      make(dtype),
      make('float32'),
      2,
    ]),
  ),
  [
    '`add` of a row, against contiguous',
    work([of(SQUARE), of([1024])], (a, b) => a.add(b)),
    ELEMENTWISE.add(),
    2,
  ],
  [
    '`add` of a column, against contiguous',
    work([of(SQUARE), of([1024, 1])], (a, b) => a.add(b)),
    ELEMENTWISE.add(),
    2,
  ],
  ['`sum(0)`, against `sum()`', work([of(SQUARE)], (x) => x.sum(0)), ELEMENTWISE.sum(), 2],
  ...Object.keys(ELEMENTWISE).map((op) => [
    `bfloat16 \`${op}\` of [8192, 4096], against float32`,
    ELEMENTWISE[op]('bfloat16', LARGE),
    ELEMENTWISE[op]('float32', LARGE),
    1,
  ]),
  ...Object.entries({ add: (x) => x.add(x), 'sum(-1)': (x) => x.sum(-1), softmax: (x) => x.softmax() }).map(
    ([op, call]) => [
      `\`${op}\` of [17, 4099], against [16, 4096]`,
      work([of([17, 4099])], call, 17 * 4099),
      work([of([16, 4096])], call, 16 * 4096),
      1.5,
    ],
  ),
  ['`matmul` 1023³, against 1024³', product(1023, 1023, 1023), product(1024, 1024, 1024), 1.5],
  [
    '`matmul` [17, 4099] by [4099, 1023], against [16, 4096] by [4096, 1024]',
    product(17, 4099, 1023),
    product(16, 4096, 1024),
    1.5,
  ],
  [
    '`matmul` [17, 4099] by [4099, 1023], against 1024³',
    product(17, 4099, 1023),
    product(1024, 1024, 1024),
    1.5,
  ],
  [
    '`matmul`, left transposed',
    product(1024, 1024, 1024, (a, b) => a.transpose().matmul(b)),
    product(1024, 1024, 1024),
    1.5,
  ],
  [
    '`matmul`, right transposed',
    product(1024, 1024, 1024, (a, b) => a.matmul(b.transpose())),
    product(1024, 1024, 1024),
    1.5,
  ],
  [
    '`linear` of 128 rows, tiny float16 weights',
    linear(128, [1536, 384], TINY),
    linear(128, [1536, 384], 0.05),
    1.5,
  ],
  ['`linear` of 1 row, tiny float16 weights', linear(1, LARGE, TINY), linear(1, LARGE, 0.05), 1.5],
  [
    '`search`, tiny float16 rows',
    search(200_000, 'float16', 'dot', TINY),
    search(200_000, 'float16', 'dot'),
    1.5,
  ],
  ...HALVES.flatMap((dtype) =>
    ['cosine', 'l2'].map((metric) => [
      `${dtype} \`search\` by ${metric}, against dot`,
      search(200_000, dtype, metric),
      search(200_000, dtype, 'dot'),
      1.4,
    ]),
  ),
  [
    '`search` of 2M rows, against 200,000',
    search(2_000_000, 'bfloat16', 'dot'),
    search(200_000, 'bfloat16', 'dot'),
    11,
  ],
];

await ht.init({ threads: 1 });
heading(
  `Variants, ${ht.features().relaxedSimd ? 'relaxed SIMD' : 'SIMD128'}, one thread`,
  ...['Work', 'Time', 'Against', 'Cost per operation', 'Limit'],
);
for (const [name, variant, baseline, limit] of ROWS.filter(([name]) =>
  new RegExp(process.argv[2] ?? '').test(name),
)) {
  const times = await timeCalls([variant, baseline].map((side) => ({ ht, ...side })));
  row(name, ...times.map(duration), ...atMost(times[0] / variant.size / (times[1] / baseline.size), limit));
}
