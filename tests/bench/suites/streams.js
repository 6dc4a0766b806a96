// Work that reads its data once: 8-bit rows, bits, masks, awkward data, and the memory's own pace.
// Usage: node streams.js [PATTERN]
import * as ht from 'halftensor';
import { makeOperands } from '../data.js';
import { freshLibrary } from '../processes.js';
import { atLeast, atMost, duration, heading, row } from '../table.js';
import { timeInTurns } from '../timing.js';
import { compileLoadLoops } from '../bounds.js';

const TABLE = [1_000_000, 384];
const SMALL_TABLE = [200_000, 384];
// Both are too large for any cache. With the second, the other factor leaves the fastest one too.
const WEIGHTS = [232_960, 576];
const LONG_WEIGHTS = [32768, 4096];
const BYTES = ['int8', 'uint8', 'float8_e4m3fn', 'float8_e5m2'];

/** Bell-shaped values. Integers fill most of their range. */
function values(shape, dtype = 'float32') {
  const isInteger = dtype.includes('int8');
  const [made] = makeOperands(ht, [{ shape, dtype: isInteger ? 'int8' : dtype, scale: isInteger ? 30 : 1 }]);
  return dtype === 'uint8' ? made.bitcast('uint8').add(128) : made;
}

// A side gives the calls to time, of which the quickest counts, and the tensors that they need.
const side = (call, ...tensors) => ({ calls: [() => ht.scope(() => void call())], tensors });

const search =
  (makeTable, { queries = [], center = 0, makeMask, metric } = {}) =>
  () => {
    const table = makeTable();
    const wanted = ht.randn([...queries, table.shape[1]], { seed: 9 }).add(center);
    const mask = makeMask?.(table.shape[0]);
    return side(() => table.search(wanted, 10, { metric, mask }), table, wanted, mask);
  };
const plainSearch = (dtype, options, shape = TABLE) => search(() => values(shape, dtype), options);

const hamming = () => {
  const table = ht.scope(() =>
    ht
      .rand([TABLE[0], TABLE[1] / 8], { seed: 1 })
      .mul(256)
      .to('uint8'),
  );
  const query = ht.randn([TABLE[1]], { seed: 9 }).greater(0).packBits();
  return side(() => table.search(query, 10, { metric: 'hamming' }), table, query);
};

const linear =
  (dtype, shape = WEIGHTS) =>
  () => {
    const [x, weight] = [values([1, shape[1]]), values(shape, dtype)];
    return side(() => x.linear(weight), x, weight);
  };

const matmul = (dtype) => () => {
  const [x, weight] = [values([1, LONG_WEIGHTS[0]]), values(LONG_WEIGHTS, dtype)];
  return side(() => x.matmul(weight), x, weight);
};

const keeping = (share) => (count) => ht.rand([count], { seed: 5 }).less(share);

/** The bare loops over as many bytes as 16-bit values of this shape take. */
function bareLoops(shape) {
  const exports = compileLoadLoops();
  const size = 2 * shape[0] * shape[1];
  // Pages that were never written would all be one page of zeros.
  new Uint8Array(exports.memory.buffer, exports.buffer(), size).fill(1);
  return [1, 2, 4, 8, 16].map((streams) => () => exports[`load${streams}`](size));
}
const bareLoop = (shape) => () => ({ calls: bareLoops(shape), tensors: [] });

/** Another copy of the library. Its clock stands still while it times subnormals, so it avoids them. */
async function avoidingSubnormals() {
  const library = await freshLibrary(1);
  performance.now = () => 0;
  library.scope(() => void library.ones([8], { dtype: 'float16' }).sum());
  delete performance.now;
  return library;
}

await ht.init({ threads: 1 });
const avoiding = await avoidingSubnormals();

const searchIn = (library, dtype) => () => {
  const tensors = makeOperands(library, [{ shape: SMALL_TABLE, dtype }, { shape: [SMALL_TABLE[1]] }]);
  return { calls: [() => library.scope(() => void tensors[0].search(tensors[1], 10))], tensors };
};

// The bare loop holds 400 MB.
const HALF_TABLE = [500_000, 384];

/** The name, the work, what it is held against, and any least that the second's time over the first's may be. */
const FASTER = [
  ...BYTES.map((dtype) => [
    `${dtype} \`search\` of 1M x 384, against bfloat16`,
    plainSearch(dtype),
    plainSearch('bfloat16'),
    dtype.includes('int8') ? 1.8 : 0.66,
  ]),
  ...['int8', 'float8_e4m3fn'].flatMap((dtype) =>
    ['cosine', 'l2'].map((metric) => [
      `${dtype} \`search\` by ${metric}, against bfloat16`,
      plainSearch(dtype, { metric }),
      plainSearch('bfloat16', { metric }),
    ]),
  ),
  ['Hamming `search` of 1M x 384 bits, against bfloat16', hamming, plainSearch('bfloat16'), 8],
  ...['q8_0', 'q4_0'].map((format) => [
    `${format} \`search\` of 200,000 rows, against bfloat16`,
    search(() => makeOperands(ht, [{ shape: SMALL_TABLE, format }])[0]),
    plainSearch('bfloat16', {}, SMALL_TABLE),
  ]),
  ...Object.entries({ linear, matmul }).flatMap(([op, make]) =>
    BYTES.map((dtype) => [`${dtype} \`${op}\` of one row, against bfloat16`, make(dtype), make('bfloat16')]),
  ),
  ...['float16', 'float8_e4m3fn'].map((dtype) => [
    `${dtype} \`search\` without subnormals, against this processor's choice`,
    searchIn(avoiding, dtype),
    searchIn(ht, dtype),
  ]),
  ...Object.entries({ bfloat16: 0.9, float16: 0.75 }).flatMap(([dtype, share]) => [
    [
      `${dtype} \`search\`, against the bare loop`,
      plainSearch(dtype, {}, HALF_TABLE),
      bareLoop(HALF_TABLE),
      share,
    ],
    ...[WEIGHTS, LONG_WEIGHTS].map((shape) => [
      `${dtype} \`linear\` of one row of ${shape[1]}, against the bare loop`,
      linear(dtype, shape),
      bareLoop(shape),
      share,
    ]),
  ]),
];

const mostlyZeros = (dtype) => () =>
  ht.scope(() =>
    values(SMALL_TABLE, dtype)
      .mul(keeping(0.01)(SMALL_TABLE[0]).reshape([-1, 1]))
      .to(dtype),
  );
const OFFSET = 1000;
const offset = () => ht.scope(() => values(SMALL_TABLE).add(OFFSET));

/** The same, with the most that the first's time over the second's may be. */
const NO_SLOWER = [
  ...[[], [16]].flatMap((queries) =>
    [0.001, 0.1, 0.5].map((share) => [
      `a mask that keeps ${100 * share}%, ${queries[0] ?? 1} at once, against none`,
      plainSearch('bfloat16', { queries, makeMask: keeping(share) }, SMALL_TABLE),
      plainSearch('bfloat16', { queries }, SMALL_TABLE),
      share < 0.01 ? 0.15 : 1.5,
    ]),
  ),
  ...[[], [16]].flatMap((queries) =>
    ['dot', 'cosine', 'l2'].flatMap((metric) => {
      const name = `${metric}, ${queries[0] ?? 1} at once, against ordinary rows`;
      const ordinary = (dtype) => plainSearch(dtype, { queries, metric }, SMALL_TABLE);
      return [
        ...['bfloat16', 'int8'].map((dtype) => [
          `99% zero rows of ${dtype}, ${name}`,
          search(mostlyZeros(dtype), { queries, metric }),
          ordinary(dtype),
          2,
        ]),
        [
          `an offset of ${OFFSET} in float32, ${name}`,
          search(offset, { queries, metric, center: OFFSET }),
          ordinary('float32'),
          2,
        ],
      ];
    }),
  ),
];

async function timeSides(...makers) {
  const sides = makers.map((make) => ht.scope(make));
  const times = await timeInTurns(sides.flatMap(({ calls }) => calls));
  for (const tensor of sides.flatMap(({ tensors }) => tensors)) tensor?.dispose();
  return sides.map(({ calls }) => Math.min(...times.splice(0, calls.length)));
}

async function report(title, columns, rows, judge) {
  const binary = ht.features().relaxedSimd ? 'relaxed SIMD' : 'SIMD128';
  heading(`${title}, ${binary}, one thread`, 'Work', 'Time', 'Against', ...columns);
  for (const [name, work, baseline, target] of rows) {
    if (!new RegExp(process.argv[2] ?? '').test(name)) continue;
    const times = await timeSides(work, baseline);
    row(name, ...times.map(duration), ...judge(...times, target));
  }
}

await report('Streams', ['Speed', 'Target'], FASTER, (time, other, least) =>
  least ? atLeast(other / time, least) : [(other / time).toFixed(2), 'none'],
);
await report('Masks and awkward data', ['Cost', 'Limit'], NO_SLOWER, (time, other, most) =>
  atMost(time / other, most),
);
