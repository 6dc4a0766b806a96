// What block formats gain over bfloat16, and what a short batch costs. Usage: node quantized.js [PATTERN]
import * as ht from 'halftensor';
import { roundedProductCheck } from '../agreement.js';
import { timeCalls } from '../calls.js';
import { makeOperands } from '../data.js';
import { atLeast, atMost, duration, heading, row } from '../table.js';

await ht.init({ threads: 1 });
const { relaxedSimd } = ht.features();
const engine = `Node ${process.versions.node}, ${relaxedSimd ? 'relaxed SIMD' : 'SIMD128'}, one thread`;

// 113 MB in the smallest format, which is several times what a cache holds.
const UNCACHED = [49152, 4096];
const SMOLLM_LAYER = [1536, 576];
const MINILM_LAYER = [1536, 384];
const DENSE = ['float32', 'float16', 'bfloat16'];

/** The rows of the batch, the weights' shape and format, and the least ratio. */
const GAINS = [
  ...Object.entries({ q8_0: 1.45, q4_0: 2, q4_k: 1.7, q5_0: 1.3, q5_k: 1.3, q6_k: 1.3 }).map(
    ([format, target]) => [1, UNCACHED, format, relaxedSimd ? target : 1],
  ),
  [128, SMOLLM_LAYER, 'q8_0', relaxedSimd ? 1.2 : 1.4],
  [128, SMOLLM_LAYER, 'q4_0', relaxedSimd ? 1.6 : 1.4],
];

const SHORT_BATCHES = [
  ...DENSE.map((type) => [MINILM_LAYER, type]),
  ...[...DENSE, 'q8_0', 'q4_0', 'q5_0'].map((type) => [SMOLLM_LAYER, type]),
  // These have blocks of 256.
  ...['q4_k', 'q5_k', 'q6_k'].map((format) => [[576, 1536], format]),
];
const [SHORT, LONG] = [12, 128];
const MOST_SHORT_COST = 1.4;

function linear(rows, shape, type) {
  const weights = { shape, scale: 0.05, [DENSE.includes(type) ? 'dtype' : 'format']: type };
  return {
    name: `\`linear\`, [${rows}, ${shape[1]}] by ${type} [${shape.join(', ')}]`,
    ht,
    operands: [{ shape: [rows, shape[1]] }, weights],
    call: (x, weight) => x.linear(weight),
  };
}

const isChosen = ({ name }) => new RegExp(process.argv[2] ?? '').test(name);

function checkAndTime(sides) {
  for (const { name, operands, call } of sides.filter(({ operands }) => operands[1].format)) {
    ht.scope(() => {
      const tensors = makeOperands(ht, operands);
      roundedProductCheck(ht, name, tensors)('halftensor', call(...tensors).toTypedArray());
    });
  }
  return timeCalls(sides);
}

heading(`Quantised weights, ${engine}`, 'Work', 'Time', 'In bfloat16', 'Ratio', 'Target');
for (const [rows, shape, format, target] of GAINS) {
  const work = linear(rows, shape, format);
  if (!isChosen(work)) continue;
  const times = await checkAndTime([work, linear(rows, shape, 'bfloat16')]);
  row(work.name, ...times.map(duration), ...atLeast(times[1] / times[0], target));
}

heading(`Short batches, ${engine}`, 'Work', 'Time', `With ${LONG} rows`, 'Cost per operation', 'Limit');
for (const [shape, type] of SHORT_BATCHES) {
  const work = linear(SHORT, shape, type);
  if (!isChosen(work)) continue;
  const times = await checkAndTime([work, linear(LONG, shape, type)]);
  row(work.name, ...times.map(duration), ...atMost(times[0] / SHORT / (times[1] / LONG), MOST_SHORT_COST));
}
