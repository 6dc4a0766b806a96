// Calls that could be far slower than their neighbours, each held against one. Usage: node cliffs.js [PATTERN]
import * as ht from 'halftensor';
import { atMost, duration, heading, row } from '../table.js';
import { timeInTurns } from '../timing.js';

await ht.init({ threads: 1 });

const SIZE = 2 ** 20;
const [x, y] = [1, 2].map((seed) => ht.randn([1024, 1024], { seed }));
const positive = x.abs().add(0.01);
const wide = x.to('float64');
const flat = x.flatten();
const values = flat.toTypedArray();
const shuffled = ht.permutation(1024, { seed: 1 });
const inRows = (...shape) =>
  flat.slice(`:${SIZE - (SIZE % shape.reduce((a, b) => a * b))}`).reshape([-1, ...shape]);
const [points, turn] = [inRows(3), ht.randn([3, 3], { seed: 3 })];
const [left, right] = [4, 5].map((seed) => ht.randn([100_000, 3, 3], { seed }));
const [morePoints, sparse] = [points.clone(), flat.greater(1)];
const truths = sparse.toTypedArray();

function runningSums() {
  const sums = new Float32Array(values.length);
  for (let i = 0, sum = 0; i < values.length; i++) sums[i] = sum += values[i];
  return sums;
}

function truePositions() {
  const found = new Int32Array(truths.length);
  let count = 0;
  for (let i = 0; i < truths.length; i++) if (truths[i] !== 0) found[count++] = i;
  return found.subarray(0, count);
}

function nestedRows() {
  const rows = [];
  for (let start = 0; start < values.length; start += 1024) {
    const numbers = new Array(1024);
    for (let i = 0; i < 1024; i++) numbers[i] = values[start + i];
    rows.push(numbers);
  }
  return rows;
}

const shortRows = (name, call) =>
  [2, 3, 4, 8, 16].map((width) => {
    const rows = inRows(width);
    return [`\`${name}\` of [N, ${width}]`, () => call(rows), 'wide rows', () => call(x), 3];
  });

/** The call's name, the call, the same two for its baseline, and the most that it may cost. */
const ROWS = [
  ['`pow(3)`', () => x.pow(3), 'two products', () => x.mul(x).mul(x), 2],
  ['`pow(0.5)`', () => positive.pow(0.5), '`sqrt`', () => positive.sqrt(), 2],
  ['`pow(1.7)`', () => positive.pow(1.7), '`log`, `mul`, `exp`', () => positive.log().mul(1.7).exp(), 2],
  ['`expm1`', () => x.expm1(), '`exp`', () => x.exp(), 2.5],
  ['`log1p`', () => positive.log1p(), '`log`', () => positive.log(), 2.5],
  ['`mod`', () => x.mod(y), 'the composed form', () => x.sub(x.div(y).floor().mul(y)), 2.5],
  ['`floorDiv`', () => x.floorDiv(y), '`div`, `floor`', () => x.div(y).floor(), 2.5],
  ...shortRows('softmax', (rows) => rows.softmax()),
  ...shortRows('sum(1)', (rows) => rows.sum(1)),
  ['`argMax`', () => x.argMax(), '`sum`', () => x.sum(), 3],
  ['`argMax(1)`', () => x.argMax(1), '`sum(1)`', () => x.sum(1), 3],
  ['`max`', () => x.max(), '`sum`', () => x.sum(), 2],
  ['[N, 3] by [3, 3]', () => points.matmul(turn), '`add`', () => points.add(morePoints), 4],
  ['100,000 pairs of 3 x 3', () => left.matmul(right), '`add`', () => left.add(right), 4],
  ['`x.add(y.T)`', () => x.add(y.T), 'copying first', () => x.add(y.T.contiguous()), 1.1],
  ['`take` of columns', () => x.take(shuffled, 1), 'of rows', () => x.take(shuffled, 0), 4],
  ['`sort`', () => flat.sort(), "a typed array's", () => values.toSorted(), 0.25],
  ['`cumsum`', () => flat.cumsum(), 'a JS loop', runningSums, 1],
  ['`nonzero`', () => sparse.nonzero(), 'a JS loop', truePositions, 1],
  ['`toArray`', () => x.toArray(), 'a JS loop', nestedRows, 2],
  ['float64 `exp`', () => wide.exp(), 'float32', () => x.exp(), 4],
  ['float64 `softmax`', () => wide.softmax(), 'float32', () => x.softmax(), 4],
];

heading('Cliffs, one thread', 'Call', 'Time', 'Against', 'Its time', 'Cost', 'Limit');
for (const [name, call, baselineName, baseline, limit] of ROWS) {
  if (!new RegExp(process.argv[2] ?? '').test(name)) continue;
  const [time, base] = await timeInTurns([call, baseline].map((work) => () => ht.scope(() => void work())));
  row(name, duration(time), baselineName, duration(base), ...atMost(time / base, limit));
}
