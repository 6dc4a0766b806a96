// Two threads against one, on two copies of the library in one process. Usage: node threads.js [PATTERN]
import { timeCalls } from '../calls.js';
import { makeOperands } from '../data.js';
import { freshLibrary } from '../processes.js';
import { atLeast, duration, heading, row } from '../table.js';

// Where one thread does all the work either way, the two differ by the noise of the measurement.
const NO_SLOWER = 0.95;
const squares = (sides, count, dtype) =>
  sides.map((side) => Array(count).fill({ shape: [side, side], dtype }));

const FAMILIES = [
  ['matmul', squares([16, 64, 128, 256, 1024], 2), (a, b) => a.matmul(b)],
  [
    'linear',
    [
      [1, 576, 576],
      [1, 8192, 4096],
      [128, 1536, 384],
    ].map(([rows, outputs, inputs]) => [
      { shape: [rows, inputs] },
      { shape: [outputs, inputs], dtype: 'bfloat16' },
    ]),
    (x, weight) => x.linear(weight),
  ],
  [
    'search',
    [1000, 200_000].map((rows) => [{ shape: [rows, 384], dtype: 'bfloat16' }, { shape: [384] }]),
    (table, query) => table.search(query, 10).values,
  ],
  ['add', squares([32, 256, 512, 1024, 4096], 2), (a, b) => a.add(b)],
  ['exp', squares([64, 256, 1024], 1), (x) => x.exp()],
  ['sum', squares([256, 512, 1024, 4096], 1), (x) => x.sum()],
  ['softmax', squares([128, 1024], 1), (x) => x.softmax()],
  ['to', squares([256, 2048], 1), (x) => x.to('float16')],
];

const libraries = [await freshLibrary(1), await freshLibrary(2)];
heading('Threads', 'Work', 'One thread', 'Two threads', 'Ratio', 'Target');
for (const [op, sizes, call] of FAMILIES) {
  for (const operands of sizes) {
    const name = `\`${op}\`, ${[...new Set(operands.map(({ shape }) => `[${shape.join(', ')}]`))].join(' by ')}`;
    if (!new RegExp(process.argv[2] ?? '').test(name)) continue;
    const sides = libraries.map((ht) => ({ ht, operands, call }));
    const [one, two] = sides.map(({ ht }) => ht.scope(() => call(...makeOperands(ht, operands)).toBytes()));
    if (Buffer.compare(one, two) !== 0) throw new Error(`${name} depends on the number of threads`);
    const times = await timeCalls(sides);
    row(
      name,
      ...times.map(duration),
      ...atLeast(times[0] / times[1], name === '`matmul`, [1024, 1024]' ? 1.8 : NO_SLOWER),
    );
  }
}
