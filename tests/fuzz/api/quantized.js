// One call that takes or gives a QuantizedTensor, judged by the same call on its decoded values.
import * as ht from 'halftensor';
import { ENCODABLE, FORMATS, linearFailure, randomBlocks } from '../../api/quantized/support.js';
import { spoil } from './junk.js';
import { Operands } from './operands.js';
import { attempt, check, show } from './outcome.js';

const blockShape = (g, format, rank = g.between(1, 3)) => [
  ...g.shape({ rank: rank - 1, limit: 20 }),
  FORMATS[format].values * g.pick([0, 1, 1, 1, 2, 3]),
];

export function anyQuantized(g, rank) {
  const format = g.pick(Object.keys(FORMATS));
  return randomBlocks(format, blockShape(g, format, rank), g.below(1e6));
}

const sameBytes = (a, b) => Buffer.compare(a, b) === 0;
const same = (a, b) =>
  a.dtype === b.dtype && `${a.shape}` === `${b.shape}` && sameBytes(a.toBytes(), b.toBytes());

/** `draw` gives valid arguments, a method's receiver first. `isRight` takes the result and those arguments. */
const CALLS = {
  fromBytes: {
    draw(g) {
      // Any bytes are blocks, whose scales may be infinite or NaN.
      const { shape, format, numBytes } = anyQuantized(g);
      return [Uint8Array.from(g.list(numBytes, () => g.below(256))), { shape, format }];
    },
    isRight: (q, bytes) => sameBytes(q.toBytes(), bytes) && q.dequantize().size === q.size,
  },
  quantize: {
    draw(g) {
      const format = g.pick(ENCODABLE);
      return [
        g.tensor(blockShape(g, format, g.between(1, 2)), { value: () => g.below(2) * g.below(4) }),
        format,
      ];
    },
    // No format's step is above an eighth of the largest value, which is 3.
    isRight: (q, x, format) =>
      sameBytes(q.toBytes(), x.to('float32').quantize(format).toBytes()) &&
      q
        .dequantize()
        .sub(x)
        .abs()
        .lessEqual(3 / 8)
        .all()
        .item(),
  },
  dequantize: {
    draw: (g) => [anyQuantized(g), g.pick(['float16', 'bfloat16', 'float64', 'int16', 'bool'])],
    isRight: (values, q, dtype) => same(values, q.dequantize().to(dtype)),
  },
  take: {
    draw(g) {
      const q = anyQuantized(g);
      const axis = g.index(q.rank);
      const length = q.shape.at(axis);
      const indices = g.indices(length > 0 ? g.shape({ limit: 6 }) : [0], Math.min(length, 128));
      return [q, g.oneIn(3) && length > 0 ? g.list(g.below(4), () => g.index(length)) : indices, axis];
    },
    isRight: (taken, q, indices, axis) => same(taken, q.dequantize().take(indices, axis)),
  },
  search: {
    draw(g) {
      const format = g.pick(Object.keys(FORMATS));
      const shape = [g.pick([0, 3, 70, 301]), FORMATS[format].values];
      const queries = g.float([...g.shape({ rank: g.below(2), limit: 9 }), shape[1]]);
      const options = g.options({ metric: g.pick(['dot', 'cosine', 'l2']), mask: g.mask([shape[0]]) });
      return [randomBlocks(format, shape, g.below(1e6)), queries, g.below(5), options];
    },
    isRight(found, q, ...rest) {
      const expected = q.dequantize().search(...rest);
      return same(found.indices, expected.indices) && same(found.values, expected.values);
    },
  },
  linear: {
    draw(g) {
      const weight = anyQuantized(g, 2);
      const [columns, depth] = weight.shape;
      const dtypes = ['float32', 'bfloat16', 'float64', 'int8'];
      const x = g.tensor([...g.shape({ rank: g.below(3), limit: 9 }), depth], { dtypes });
      return [x, weight, g.oneIn(2) ? undefined : g.float([columns])];
    },
    isRight: (result, x, weight, bias) => linearFailure(x, weight, bias, result) === undefined,
  },
};

export function fuzzQuantized(seed, index, log) {
  const g = new Operands(seed, index, 'strided');
  const name = g.pick(Object.keys(CALLS));
  const args = CALLS[name].draw(g);
  const isMethod = !(name in ht.QuantizedTensor);
  const method = (isMethod ? args[0] : ht.QuantizedTensor)[name];
  const isSpoiled = g.oneIn(3);
  const mustFail = isSpoiled && spoil(args, isMethod ? 1 : 0, g);
  log?.(`${name}(${args.map(show).join(', ')})`);
  const { value, error } = attempt(() => (isMethod ? method.call(...args) : method(...args)));
  check(error || !mustFail, 'accepted an argument that is never valid');
  if (isSpoiled) return;
  check(!error, `refused valid arguments: ${error}`);
  check(CALLS[name].isRight(value, ...args), () => `gave ${show(value)}`);
}
