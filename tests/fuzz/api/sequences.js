// Chains of calls on anything that the package exports or returns. Reflection finds the methods, so a new
// one is covered at once. Whatever the arguments, a call answers or throws a TensorError, and leaves
// unrelated memory alone.
import * as ht from 'halftensor';
import { anyValue, extremeTensor } from './junk.js';
import { Operands } from './operands.js';
import { attempt, check, show } from './outcome.js';
import { anyQuantized } from './quantized.js';

const STEPS = 6;
const LARGEST_KEPT = 4096;
/** These read or write files and URLs, have a fuzzer of their own, or change how later cases run. */
const LEFT_OUT = new Set([
  'init',
  'load',
  'loadTensor',
  'open',
  'save',
  'toBlob',
  'trackAllocations',
  'TensorError',
]);
/** A typed array that outlives its storage is the one unchecked edge, so these are not passed on. */
const ZERO_COPY = new Set(['view', 'asBuffer', 'asByteBuffer']);
const BUILT_IN = [Object.prototype, Function.prototype, null];

const memberLists = new Map();

/** The methods and getters of an instance, or the statics of a class. */
function membersOf(object) {
  const owner = typeof object === 'function' ? object : Object.getPrototypeOf(object);
  if (!memberLists.has(owner)) {
    const names = [];
    for (let level = owner; !BUILT_IN.includes(level); level = Object.getPrototypeOf(level)) {
      names.push(...Reflect.ownKeys(level));
    }
    const builtIn = ['constructor', 'prototype', 'length', 'name', Symbol.for('nodejs.util.inspect.custom')];
    memberLists.set(
      owner,
      names.filter((name) => !builtIn.includes(name)),
    );
  }
  return memberLists.get(owner);
}

const EXPORTS = Object.keys(ht).filter((name) => typeof ht[name] === 'function' && !LEFT_OUT.has(name));
const CLASSES = EXPORTS.filter((name) => /^[A-Z]/.test(name)).map((name) => ht[name]);
const hasMembers = (value) => CLASSES.some((type) => value instanceof type);

const STARTERS = [
  (g) => g.tensor(),
  (g) => g.target(),
  extremeTensor,
  extremeTensor,
  anyQuantized,
  (g) => ht.zeros(g.shape()).pointer(),
  (g) => new ht.Pointer(g.size()),
  (g) => new ht.TfLiteBFloat16(g.size()),
  (g) =>
    new ht.PartialTensorShape(g.oneIn(5) ? undefined : g.shape().map((size) => (g.oneIn(3) ? -1 : size))),
  (g) => ht.JTensor.create(g.tensor()),
  () => ht.TString.vectorOf('a', '', 'été'),
];

function chooseCall(g, pool) {
  const argument = () => (g.oneIn(3) ? g.pick(pool) : g.oneIn(2) ? g.between(-1, 4) : anyValue(g));
  const args = g.list(g.pick([0, 1, 1, 1, 2, 2, 3, 4]), argument);
  if (g.oneIn(6)) {
    const name = g.pick(EXPORTS);
    const run = () => (CLASSES.includes(ht[name]) ? new ht[name](...args) : ht[name](...args));
    return { name, args, run };
  }
  const receiver = g.oneIn(4) ? g.pick(CLASSES) : g.pick(pool.filter(hasMembers));
  const name = g.pick(membersOf(receiver)) ?? 'name';
  const run = () => (typeof receiver[name] === 'function' ? receiver[name](...args) : receiver[name]);
  return { receiver, name, args, run };
}

/** Reading a vast broadcast view would exhaust the JavaScript heap, as it would NumPy's. */
const isSmall = (value) =>
  !(value instanceof ht.Tensor || value instanceof ht.JTensor) ||
  value.shape.reduce((count, size) => count * (size || 1), 1) <= LARGEST_KEPT;

export function fuzzSequence(seed, index, log) {
  const g = new Operands(seed, index, 'strided');
  const guards = [];
  const guard = () => guards.push(ht.full([32], 0xa5, { dtype: 'uint8' }));
  guard();
  const pool = g.list(3, () => {
    const value = g.pick(STARTERS)(g);
    guard();
    return value;
  });

  const retained = [];
  for (let step = 0; step < STEPS; step++) {
    const { receiver, name, args, run } = chooseCall(g, pool);
    log?.(`${receiver ? `${show(receiver)} . ` : ''}${String(name)}(${args.map(show).join(', ')})`);
    const { value, error } = attempt(() => {
      const result = run();
      const isLazy = result?.[Symbol.iterator] && !hasMembers(result) && result.length === undefined;
      return isLazy ? result[Symbol.iterator]().next().value : result;
    });
    if (error) continue;
    if (name === 'keep' || name === 'retainReference') retained.push(receiver);
    if (typeof value === 'object' && value && !ZERO_COPY.has(name) && isSmall(value)) pool.push(value);
  }
  for (const handle of retained) attempt(() => handle.close());
  check(
    guards.every((tensor) => tensor.view().every((byte) => byte === 0xa5)),
    'wrote outside its operands',
  );
}
