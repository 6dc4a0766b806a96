import { checkCount, checkFinite, checkList, checkOptions, refuse, splitOptions } from '../../core/checks.js';
import { type DType, isFloat } from '../../core/dtypes.js';
import { TensorError } from '../../core/errors.js';
import { scope } from '../../lifetime/scope.js';
import { beside } from '../array-arguments.js';
import type { DTypeOptions } from '../create.js';
import { fromValues } from '../from-values.js';
import * as native from '../native.generated.js';
import type { DTypeOf, Total } from '../result-types.js';
import { several } from '../results.js';
import { type Tensor, addMethods, nativeOf } from '../tensor.js';
import { copyAs } from '../transfer.js';
import type { Several, TensorLike } from '../types.js';

/** Options of `histogram`. */
export interface HistogramOptions {
  /** The lowest and the highest edge. By default they are the least and the greatest finite value. */
  range?: readonly number[];
}

/** The result of `histogram`. */
export interface Histogram {
  /** How many values fall in each bin. */
  counts: Tensor<'int32'>;
  /** The bins' edges, one more than there are bins. */
  edges: Tensor<'float64'>;
}

/** Options of `bincount`. */
export interface BincountOptions<Weights extends TensorLike = TensorLike> {
  /** The least number of bins. */
  minLength?: number;
  /** What each value adds to its bin, in place of 1. The result then has the dtype that their `sum` would. */
  weights?: Weights;
}

/** The result of `unique`. */
export interface Unique<D extends DType = DType> {
  /** The distinct values, in rising order. */
  values: Tensor<D>;
  /** How often each occurs. */
  counts: Tensor<'int32'>;
  /** For each element, the position of its value. `values.take(inverse, 0)` gives the tensor back. */
  inverse: Tensor<'int32'>;
}

function readRange(op: string, range: unknown): { low: number; high: number } {
  const ends = checkList(op, 'range', range, (end) => checkFinite(op, 'an end of the range', end));
  return ends.length === 2 ? { low: ends[0], high: ends[1] } : refuse(op, 'range', '[low, high]', ends);
}

/** Labels are integers from 0. Gives them in a dtype that can index, with the number that they run below. */
function readLabels(op: string, given: Tensor): [labels: Tensor, count: number] {
  nativeOf(op, given);
  const { dtype, shape, size } = given;
  if (isFloat(dtype) || dtype === 'string')
    throw new TensorError('DTYPE', `${op}: needs integers, got ${dtype} [${shape}]`);
  const labels = dtype === 'bool' ? given.to('uint8') : given;
  const least = size && Number(labels.min().item());
  if (least < 0)
    throw new TensorError('INDEX', `${op}: needs values of 0 or more, got ${least} in [${shape}]`);
  return [labels, size && Number(labels.max().item()) + 1];
}

function sumsByLabel(op: string, labels: Tensor, length: number, terms: Tensor, dtype: DType): Tensor {
  const sums = native.zeros(op, dtype, [length]);
  native.put(op, sums, labels, terms, 0, true, false);
  return sums;
}

const countLabels = (op: string, labels: Tensor, length: number) =>
  sumsByLabel(op, labels, length, native.full(op, 'int32', [], 1), 'int32') as Tensor<'int32'>;

function distinctNumbers(op: string, x: Tensor): [values: Tensor, inverse: Tensor] {
  const sorted = native.sort(op, x.flatten(), 0, false);
  const starts = native.full(op, 'bool', sorted.shape, true);
  const before = sorted.slice(':-1');
  // NaN is last, and all count as one.
  starts.slice('1:').copyFrom(sorted.slice('1:').notEqual(before).logicalAnd(before.equal(before)));
  const values = native.selectWhere(op, sorted, starts);
  return [values, native.searchSorted(op, values, x, false)];
}

/** JavaScript compares UTF-16 units, in which the surrogates come before U+E000 to U+FFFF. */
const inCodePointOrder = (text: string) =>
  text.replace(/[\ud800-\uffff]/g, (unit) => (unit < '\ue000' ? '\uffff' : '\ufffe') + unit);

function distinctTexts(op: string, x: Tensor): [values: Tensor, inverse: Tensor] {
  const texts = x.flatten().toArray() as string[];
  const sorted = Array.from(new Set(texts), (text) => [inCodePointOrder(text), text])
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, text]) => text);
  const positions = new Map(sorted.map((text, i) => [text, i]));
  return [
    fromValues(op, sorted, undefined, 'string'),
    fromValues(
      op,
      Int32Array.from(texts, (text) => positions.get(text)!),
      x.shape,
    ),
  ];
}

/** Which values occur, and how often. */
class CountMethods {
  /** Counts the finite values in equal bins, 10 by default. Each bin holds its lower edge, and the last its upper one too. */
  histogram(this: Tensor, bins?: number | HistogramOptions, options?: HistogramOptions): Several<Histogram> {
    const op = 'histogram';
    const [[count = 10], { range }] = splitOptions(op, [bins], options, ['range']);
    return several(
      native.histogram(op, this, count, range === undefined ? undefined : readRange(op, range)) as Histogram,
    );
  }

  /** How often each of 0, 1, 2 and so on occurs in a vector of integers. */
  bincount<Weights extends TensorLike = never>(
    this: Tensor,
    options?: BincountOptions<Weights>,
  ): Tensor<[Weights] extends [never] ? 'int32' : Total<DTypeOf<Weights>>> {
    const op = 'bincount';
    const { minLength = 0, weights } = checkOptions(op, options, ['minLength', 'weights']);
    return scope(() => {
      const terms = beside(op, undefined, weights as TensorLike | undefined);
      if (terms !== undefined) nativeOf(op, terms, 'weights');
      const [labels, count] = readLabels(op, this);
      if (labels.rank !== 1 || (terms && `${terms.shape}` !== `${labels.shape}`)) {
        throw new TensorError(
          'SHAPE',
          `${op}: needs a vector${terms ? ` and a weight for each value, got [${terms.shape}] for` : ', got'} [${labels.shape}]`,
        );
      }
      const length = Math.max(count, checkCount(op, 'minLength', minLength));
      if (!terms) return countLabels(op, labels, length);
      const { dtype } = native.reduce(op, terms.slice(':0'), 'sum', undefined, false, undefined, 0, false);
      const sums = sumsByLabel(op, labels, length, terms, isFloat(dtype) ? 'float64' : dtype);
      return copyAs(op, sums, dtype);
    }) as never;
  }

  /** The distinct values of all elements. Every NaN counts as one value, and so do 0 and -0. */
  unique<D extends DType>(this: Tensor<D>): Several<Unique<D>> {
    const op = 'unique';
    nativeOf(op, this);
    return scope(() => {
      const [values, inverse] = (this.dtype === 'string' ? distinctTexts : distinctNumbers)(op, this);
      return several({ values, counts: countLabels(op, inverse, values.size), inverse } as Unique<D>);
    });
  }

  /** A new last axis of `count`, with 1 at each integer's position and 0 elsewhere. It is `float32` by default. */
  oneHot<D extends DType = 'float32'>(
    this: Tensor,
    count: number,
    options?: DTypeOptions<D>,
  ): Tensor<NoInfer<D>> {
    const op = 'oneHot';
    const { dtype = 'float32' } = checkOptions(op, options, ['dtype']);
    checkCount(op, 'the count', count);
    return scope(() => {
      const [labels, needed] = readLabels(op, this);
      if (needed > count)
        throw new TensorError(
          'INDEX',
          `${op}: needs values below ${count}, got ${needed - 1} in [${this.shape}]`,
        );
      const one = native.full(op, dtype, [], 1);
      const result = native.zeros<D>(op, dtype, [...labels.shape, count]);
      native.put(op, result, labels.expandDims(-1), one, -1, false, true);
      return result;
    });
  }
}

addMethods(CountMethods);
declare module '../tensor.js' {
  interface Tensor extends CountMethods {}
}
