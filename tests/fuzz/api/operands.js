import * as ht from 'halftensor';
import { FLOATS, VALUE_ARRAYS, sizeOf } from '../../api/ops/support/arrays.js';
import { LAYOUTS } from '../../api/ops/support/operands.js';
import { Random } from './random.js';

export const DTYPES = Object.keys(VALUE_ARRAYS);
export const INTEGERS = DTYPES.filter((dtype) => dtype.includes('int'));
const SIZES = [0, 1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 9, 16, 17, 33, 65];
const ARRANGEMENTS = Object.values(LAYOUTS);

/** An entry of a table of calls for each of the names. */
export const each = (names, make) => Object.fromEntries(names.split(/\s+/).map((name) => [name, make]));

/**
 * Draws arguments. The same seed gives the same values in each `form`: 'strided' (any layout),
 * 'contiguous', or 'float64' (contiguous too). Every value is exact in its dtype.
 */
export class Operands extends Random {
  tensors = [];

  constructor(seed, index, form) {
    super(seed, index);
    this.form = form;
  }

  size(least = 0) {
    return Math.max(least, this.pick(SIZES));
  }

  shape({
    minRank = 0,
    rank = this.between(minRank, 4),
    least = 0,
    limit = this.oneIn(50) ? 3000 : 64,
  } = {}) {
    const shape = this.list(rank, () => this.size(least));
    while (sizeOf(shape.map((size) => size || 1)) > limit) {
      const axis = this.below(rank);
      shape[axis] = Math.ceil(shape[axis] / 2);
    }
    return shape;
  }

  /** A shape that broadcasts to `shape`. */
  within(shape) {
    if (this.oneIn(2)) return shape;
    return shape.slice(this.below(shape.length + 1)).map((size) => (this.oneIn(3) ? 1 : size));
  }

  /** A position among `count`, from either end. */
  index(count) {
    return this.between(-count, count - 1);
  }

  axes(rank) {
    const axes = this.shuffled(this.list(rank, (axis) => (this.oneIn(2) ? axis : axis - rank)));
    return axes.slice(0, this.between(1, rank));
  }

  #values(count, dtype) {
    if (!FLOATS.includes(dtype)) {
      const [low, high] = dtype === 'bool' ? [0, 1] : [dtype.startsWith('u') ? 0 : -3, 3];
      return this.list(count, () => this.between(low, high));
    }
    const values = this.list(count, () => this.between(-7, 7) / 2);
    const odd = this.pick(dtype === 'float8_e4m3fn' ? [NaN, -0] : [NaN, -0, Infinity, -Infinity]);
    if (count > 0 && this.oneIn(8)) values[this.below(count)] = odd;
    return values;
  }

  /** `keepType` is for masks and indices, which have no float64 twin. */
  tensor(shape = this.shape(), { dtypes = DTYPES, keepType = false, writable = false, value } = {}) {
    const dtype = this.pick(dtypes);
    const stored = !writable && this.oneIn(6) ? this.within(shape) : shape;
    const values = value ? this.list(sizeOf(stored), value) : this.#values(sizeOf(stored), dtype);
    const arrange = this.pick(ARRANGEMENTS);
    const source = ht.tensor(values, {
      shape: stored,
      dtype: this.form === 'float64' && !keepType ? 'float64' : dtype,
    });
    let tensor = this.form === 'strided' ? arrange(source) : source;
    if (stored !== shape)
      tensor = this.form === 'strided' ? tensor.broadcastTo(shape) : tensor.broadcastTo(shape).clone();
    this.tensors.push(tensor);
    return tensor;
  }

  float(shape) {
    return this.tensor(shape, { dtypes: FLOATS });
  }

  target(shape) {
    return this.tensor(shape, { writable: true });
  }

  mask(shape) {
    return this.tensor(shape, { dtypes: ['bool'], keepType: true });
  }

  indices(shape, count) {
    return this.tensor(shape, { dtypes: INTEGERS, keepType: true, value: () => this.below(count) });
  }

  /** Some of the options, as a caller would leave most out. */
  options(all) {
    return Object.fromEntries(Object.entries(all).filter(() => this.oneIn(2)));
  }
}
