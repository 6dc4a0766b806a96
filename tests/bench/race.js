// Races halftensor against its peers on one thread. It runs in Node and in browsers.
//
// An entrant turns a work and its operands into ways of doing it: one for each layout or method worth trying.
// A way has `run`, which allocates a result; `read` and `free` for that result; and `close`.
import * as ht from 'halftensor';
import { checkAgreement, roundedProductCheck } from './agreement.js';
import { makeOperands } from './data.js';
import { halftensor } from './ours.js';
import { javascript } from './peers/javascript.js';
import { jax } from './peers/jax.js';
import { numpyTs } from './peers/numpy-ts.js';
import { dynamicInt8, matMulNBits } from './peers/onnxruntime-quantized.js';
import { modelRunner, onnxruntime } from './peers/onnxruntime.js';
import { tensorflow } from './peers/tensorflow.js';
import { timeInTurns } from './timing.js';
import { WORKS } from './works.js';

const LIBRARIES = ['TensorFlow.js', 'onnxruntime-web', 'jax-js', 'numpy-ts'];

/** What peers see of an operand. `values` are exactly those that halftensor holds. */
function forPeers(tensor) {
  const cached = (make, value) => () => (value ??= ht.scope(make));
  const dense = () => (tensor.format ? tensor.dequantize() : tensor);
  return {
    shape: [...tensor.shape],
    dtype: tensor.dtype,
    format: tensor.format,
    values: cached(() => dense().toTypedArray()),
    transposed: cached(() => dense().transpose().toTypedArray()),
    bytes: cached(() => tensor.toBytes()),
    bits: cached(() => new Uint16Array(tensor.toBytes().buffer)),
  };
}

async function resultOf({ run, read, free }) {
  const result = await run();
  const values = (await read(result)).slice();
  free?.(result);
  return values;
}

function timed({ run, free }) {
  return () => {
    const result = run();
    return result instanceof Promise ? result.then(free) : free?.(result);
  };
}

/** `bounds` are loops that are timed alongside, and give no result. */
export async function raceOne(work, entrants, { time = timeInTurns, bounds = [] } = {}) {
  const tensors = makeOperands(ht, work.operands);
  const operands = tensors.map(forPeers);
  const ours = halftensor(work, tensors);
  const ourResult = await resultOf(ours);
  const isRounded = work.operands.some(({ format }) => format);
  const check = isRounded
    ? roundedProductCheck(ht, work.name, tensors)
    : (peer, result) => checkAgreement(work, peer, ourResult, result);
  if (isRounded) check('halftensor', ourResult);
  const ways = [];
  for (const peer of work.peers ?? LIBRARIES) {
    for (const way of await entrants[peer](work, operands)) {
      ways.push({ peer, ...way });
      check(way.peer ?? peer, await resultOf(way));
    }
  }
  const [ourTime, ...times] = await time([ours.timed, ...ways.map(timed), ...bounds]);
  for (const way of ways) await way.close?.();
  for (const tensor of tensors) tensor.dispose();
  const peers = ways.map(({ peer }, index) => ({ peer, time: times[index] })).sort((a, b) => a.time - b.time);
  return {
    name: work.name,
    target: work.target,
    time: ourTime,
    peers,
    bound: Math.min(...times.slice(ways.length)),
  };
}

/** `modules` is the URL of the peers' folder in a browser, where they cannot find their binaries alone. */
export async function startEntrants(modules) {
  await ht.init({ threads: 1 });
  const wayOfModel = await modelRunner(modules);
  return {
    JavaScript: javascript,
    'TensorFlow.js': await tensorflow(modules),
    'onnxruntime-web': onnxruntime(wayOfModel),
    'onnxruntime-web int8': dynamicInt8(wayOfModel),
    'onnxruntime-web MatMulNBits': matMulNBits(wayOfModel),
    'jax-js': await jax(),
    'numpy-ts': await numpyTs(),
  };
}

/** Yields each work's times, with the peers fastest first. */
export async function* race({ only = '', productsOnly = false, modules } = {}) {
  const entrants = await startEntrants(modules);
  for (const work of WORKS) {
    if (new RegExp(only).test(work.name) && (work.isProduct || !productsOnly)) yield raceOne(work, entrants);
  }
}
