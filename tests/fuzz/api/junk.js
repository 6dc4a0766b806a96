import * as ht from 'halftensor';
import { DTYPES } from './operands.js';

const NUMBERS = [
  0,
  -0,
  1,
  -1,
  2,
  -2,
  3,
  5,
  31,
  33,
  255,
  256,
  0.5,
  -1.5,
  NaN,
  Infinity,
  -Infinity,
  1e308,
  5e-324,
];
// Sizes that wrap in 32 or 64 bits, alone or multiplied.
const HUGE = [
  2 ** 16,
  2 ** 30,
  2 ** 31 - 1,
  2 ** 31,
  -(2 ** 31),
  2 ** 32 - 1,
  2 ** 32,
  2 ** 32 + 1,
  2 ** 53,
  2 ** 64,
];
const TEXTS = [
  '',
  'x',
  '1',
  ':',
  '::0',
  '1:2:3:4',
  '...',
  '9999999999999999999:',
  '__proto__',
  'constructor',
  'string',
];

function disposedTensor() {
  const tensor = ht.zeros([2]);
  tensor.dispose();
  return tensor;
}

function cyclicArray() {
  const array = [];
  array.push(array);
  return array;
}

/** Values that no argument of a tensor operation accepts. */
const NEVER_VALID = [
  () => Symbol('junk'),
  () => () => 1,
  () => ({ unknownOption: 1 }),
  () => Object.create(ht.Tensor.prototype),
  () => 'nonsense',
  disposedTensor,
  cyclicArray,
];

const number = (g) => g.pick(g.oneIn(2) ? NUMBERS : HUGE);

/** At the limits of rank, of the sizes that an empty tensor may have, or of its dtype's values. */
export function extremeTensor(g) {
  const dtype = g.pick([...DTYPES, 'string']);
  if (g.oneIn(3)) {
    const sizes = g.pick([
      [3],
      [2 ** 16],
      [2 ** 31 - 1, 2 ** 16],
      [2 ** 32],
      [2 ** 53 - 1],
      [2 ** 53 - 1, 1024],
    ]);
    return ht.zeros(g.shuffled([0, ...sizes, ...g.list(g.below(3), () => g.below(2))]), { dtype });
  }
  const shape = g.shape({ least: 1 });
  if (dtype === 'string' || g.oneIn(2)) {
    const ones = Array(g.between(30, 32) - shape.length).fill(1);
    return ht.zeros(g.shuffled([...shape, ...ones]), { dtype }).flip();
  }
  const bytes = ht.zeros(shape, { dtype }).toBytes();
  const byte = () => g.pick([0, 0, 0x7f, 0x80, 0xff, 0xff, g.below(256)]);
  return ht.fromBytes(bytes.map(byte), { shape, dtype });
}

function detachedArray() {
  const array = new Float32Array(4);
  structuredClone(array.buffer, { transfer: [array.buffer] });
  return array;
}

const SOMETIMES_VALID = [
  number,
  number,
  number,
  (g) => g.between(-5, 9),
  (g) => g.pick([undefined, null, true, false]),
  (g) => g.pick([0n, 2n, -1n, 2n ** 32n, 2n ** 63n, 2n ** 64n, -(2n ** 70n)]),
  (g) => g.pick(TEXTS),
  (g) => g.pick(DTYPES),
  (g) => g.shape(),
  (g) => g.list(g.below(4), () => number(g)),
  (g) => Array(g.pick([2, 33, 300])).fill(g.pick([1, 0, undefined])),
  (g) => new (g.pick([Uint8Array, Uint16Array, Float32Array, BigInt64Array, ArrayBuffer]))(g.size()),
  () => Object.create(null),
  (g) => g.target(),
  (g) => g.target(),
  extremeTensor,
  extremeTensor,
  detachedArray,
  (g) => g.list(2, () => new Float32Array(g.between(1, 2))),
  (g) => ht.tensor(g.pick(['a', ['a', 'b'], [['a'], ['']]])),
];

export const anyValue = (g) => g.pick(g.oneIn(5) ? NEVER_VALID : SOMETIMES_VALID)(g);

const isContainer = (value) => Array.isArray(value) || value?.constructor === Object;

/** Reading from it disposes every operand, as a getter in user code might. */
function disposing(container, g) {
  return new Proxy(container, {
    get(target, key) {
      for (const tensor of g.tensors) tensor.dispose();
      return target[key];
    },
  });
}

/**
 * Replaces one argument from `first` on, or one item inside it, and says whether the call must now fail.
 * The receiver of a method can only become another tensor.
 */
export function spoil(args, first, g) {
  if (first === args.length || (first > 0 && g.oneIn(6))) {
    const isDisposed = g.oneIn(4);
    args[0] = isDisposed ? disposedTensor() : g.oneIn(4) ? ht.tensor(['a', 'b']) : g.target();
    return isDisposed;
  }
  let [holder, key] = [args, g.between(first, args.length - 1)];
  if (isContainer(args[key]) && g.oneIn(8)) {
    args[key] = disposing(args[key], g);
    return false;
  }
  while (isContainer(holder[key]) && Object.keys(holder[key]).length > 0 && !g.oneIn(3)) {
    holder = holder[key] = Array.isArray(holder[key]) ? [...holder[key]] : { ...holder[key] };
    key = g.pick(Object.keys(holder));
  }
  const mustFail = g.oneIn(4);
  holder[key] = g.pick(mustFail ? NEVER_VALID : SOMETIMES_VALID)(g);
  return mustFail;
}
