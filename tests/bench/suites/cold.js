// The race with cold caches: one call at a time, after other data. Usage: node cold.js [PATTERN]
import { compileLoadLoops, compileMultiplyLoop } from '../bounds.js';
import { raceOne, startEntrants } from '../race.js';
import { atLeast, duration, heading, row } from '../table.js';
import { timeCold } from '../timing.js';
import { WORKS } from '../works.js';

const MILLION = 2 ** 20;

// In these, fetching the code of a call counts for less.
const LONGER = [
  { name: '`add` of 4M values', op: 'add', operands: Array(2).fill({ shape: [4 * MILLION] }) },
  { name: '`sum` of 4M values', op: 'sum', operands: [{ shape: [4 * MILLION] }] },
];

/** How the work's name starts, its target, and the bytes that it moves or its multiplications, whichever take longer. */
const ROWS = [
  ['`add` of two', 1, { bytes: 12 * MILLION }],
  ['`add` of 4M', 1, { bytes: 48 * MILLION }],
  ['`sum`, the same', 2, { bytes: 4 * MILLION }],
  ['`sum` of 4M', 1, { bytes: 16 * MILLION }],
  ['contiguous copy', 2, { bytes: 8 * MILLION }],
  ['`exp`', 5, { multiplications: 9 * MILLION }],
  ['float32 to float16', 5, { bytes: 24e6 }],
  ['float32 to bfloat16', 5, { bytes: 24e6 }],
  ['float16 to float32', 2.5, { bytes: 24e6 }],
  ['bfloat16 to float32', 4, { bytes: 24e6 }],
  ['float32 `matmul`', 1.8, { multiplications: 1024 ** 3 }],
];

const loads = compileLoadLoops();
const { multiply } = compileMultiplyLoop();
new Uint8Array(loads.memory.buffer, loads.buffer(), 48 * MILLION).fill(1);

const boundsOf = ({ bytes, multiplications }) =>
  bytes
    ? [1, 2, 4, 8, 16].map((streams) => () => loads[`load${streams}`](bytes))
    : [() => multiply(multiplications, 0)];

const entrants = await startEntrants();
heading(
  `Cold caches, Node ${process.versions.node}, one thread`,
  ...['Work', 'halftensor', 'Fastest peer', 'Ratio', 'Target', 'A bare loop', 'Share of its pace'],
);
for (const [start, target, amount] of ROWS) {
  const work = [...WORKS, ...LONGER].find(({ name }) => name.startsWith(start));
  if (!new RegExp(process.argv[2] ?? '').test(work.name)) continue;
  const { time, peers, bound } = await raceOne(work, entrants, { time: timeCold, bounds: boundsOf(amount) });
  const [best] = peers;
  const peer = `${duration(best.time)}, ${best.peer}`;
  row(
    work.name,
    duration(time),
    peer,
    ...atLeast(best.time / time, target),
    duration(bound),
    (bound / time).toFixed(2),
  );
}
