// Races halftensor against its peers on one thread. It runs in Node and in browsers.
//
// An entrant turns a work and its operands into ways of doing it: one for each layout or method worth trying.
// A way has `run`, which allocates a result; `read` and `free` for that result; and `close`.
import * as ht from 'halftensor';
import { makeOperands } from './data.js';
import { halftensor } from './ours.js';
import { javascript } from './peers/javascript.js';
import { jax } from './peers/jax.js';
import { numpyTs } from './peers/numpy-ts.js';
import { onnxruntime } from './peers/onnxruntime.js';
import { tensorflow } from './peers/tensorflow.js';
import { timeInTurns } from './timing.js';
import { WORKS } from './works.js';

const LIBRARIES = ['TensorFlow.js', 'onnxruntime-web', 'jax-js', 'numpy-ts'];

/** What peers see of an operand. `values` are exactly those that halftensor holds. */
function forPeers(tensor) {
  const cached = (make, value) => () => (value ??= ht.scope(make));
  return {
    shape: [...tensor.shape],
    dtype: tensor.dtype,
    values: cached(() => tensor.toTypedArray()),
    transposed: cached(() => tensor.transpose().toTypedArray()),
    bits: cached(() => new Uint16Array(tensor.toBytes().buffer)),
  };
}

async function resultOf({ run, read, free }) {
  const result = await run();
  const values = (await read(result)).slice();
  free?.(result);
  return values;
}

/** Conversions must agree exactly. Sums may differ by their order, and peers' `exp` by a few digits. */
function checkAgreement(work, peer, ours, theirs) {
  // Peers give every score, of which ours are the best.
  if (work.op === 'search') theirs = theirs.sort().reverse().subarray(0, ours.length);
  const largest = ours.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const tolerance = work.op === 'convert' ? 0 : 1e-4 * largest;
  if (ours.length !== theirs.length || ours.some((value, i) => !(Math.abs(value - theirs[i]) <= tolerance))) {
    throw new Error(`${peer} disagrees on ${work.name}`);
  }
}

function timed({ run, free }) {
  return () => {
    const result = run();
    return result instanceof Promise ? result.then(free) : free?.(result);
  };
}

async function raceOne(work, entrants) {
  const tensors = makeOperands(ht, work.operands);
  const operands = tensors.map(forPeers);
  const ours = halftensor(work, tensors);
  const expected = await resultOf(ours);
  const ways = [];
  for (const peer of work.peers ?? LIBRARIES) {
    for (const way of await entrants[peer](work, operands)) {
      ways.push({ peer, ...way });
      checkAgreement(work, way.peer ?? peer, expected, await resultOf(way));
    }
  }
  const [ourTime, ...times] = await timeInTurns([ours.timed ?? timed(ours), ...ways.map(timed)]);
  for (const way of ways) await way.close?.();
  for (const tensor of tensors) tensor.dispose();
  const peers = ways.map(({ peer }, index) => ({ peer, time: times[index] })).sort((a, b) => a.time - b.time);
  return { name: work.name, target: work.target, time: ourTime, peers };
}

/**
 * Yields each work's times, with the peers fastest first.
 * `modules` is the URL of the peers' folder in a browser, where they cannot find their binaries alone.
 */
export async function* race({ only = '', productsOnly = false, modules } = {}) {
  await ht.init({ threads: 1 });
  const entrants = {
    JavaScript: javascript,
    'TensorFlow.js': await tensorflow(modules),
    'onnxruntime-web': await onnxruntime(modules),
    'jax-js': await jax(),
    'numpy-ts': await numpyTs(),
  };
  for (const work of WORKS) {
    if (new RegExp(only).test(work.name) && (work.isProduct || !productsOnly)) yield raceOne(work, entrants);
  }
}
