import * as ht from 'halftensor';
import { mix, sizeOf } from './arrays.js';

const { floor } = Math;

/** Repeats `seeded` of tests/fixtures/ops/reference/operands.py. */
function seededValues({ shape, seed, scale, center, whole, period = Infinity, patches = [] }) {
  const values = new Float64Array(sizeOf(shape));
  for (let i = 0, phase = 0; i < values.length; i++, phase = phase + 1 < period ? phase + 1 : 0) {
    const value = center + scale * (mix(phase + seed) / 2 ** 31 - 1);
    values[i] = whole ? floor(value) : value;
  }
  for (const [start, stop, value] of patches) values.fill(value, start, stop);
  return values;
}

export function makeOperand(spec) {
  const options = { shape: spec.shape, dtype: spec.operand };
  return spec.bytes ? ht.fromBytes(spec.bytes, options) : ht.tensor(seededValues(spec), options);
}

/**
 * A copy of `source` that is a window on storage of another shape. The rest of the storage has every bit
 * set, which is NaN in the float types, so a stray read spoils the result.
 */
function windowCopy(source, shape, select) {
  const storage = ht.zeros(shape, { dtype: source.dtype });
  const { buffer, byteOffset, byteLength } = storage.view();
  new Uint8Array(buffer, byteOffset, byteLength).fill(source.dtype === 'bool' ? 1 : 255);
  return select(storage).copyFrom(source);
}

function withLastAxes(source, count, grow, index) {
  const first = Math.max(source.rank - count, 0);
  const shape = source.shape.map((size, axis) => (axis < first ? size : grow(size)));
  const indices = source.shape.map((_, axis) => (axis < first ? ':' : index));
  return windowCopy(source, shape, (storage) => storage.slice(...indices));
}

/** Each gives the same values in another arrangement in memory. */
export const LAYOUTS = {
  contiguous: (source) => source.clone(),
  transposed: (source) => source.transpose().clone().transpose(),
  swapped: (source) => (source.rank < 2 ? source.clone() : source.swapAxes(-1, -2).clone().swapAxes(-1, -2)),
  reversed: (source) => source.flip().clone().flip(),
  padded: (source) => withLastAxes(source, 2, (size) => size + 3, '1:-2'),
  stepped: (source) => withLastAxes(source, 1, (size) => 2 * size, '::2'),
};
