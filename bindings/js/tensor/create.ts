import { refuseSurplus } from '../core/arity.js';
import { type TypedArray, bytesOf } from '../core/arrays.js';
import { checkOptions, checkSeed, refuse, splitOptions } from '../core/checks.js';
import {
  type DType,
  type FloatDType,
  type IntegerDType,
  type Scalar,
  byteSize,
  checkDType,
  optionalDType,
} from '../core/dtypes.js';
import { TensorError } from '../core/errors.js';
import { core } from '../core/module.js';
import { type ShapeLike, checkElementCount, readShape } from '../core/partial-shape.js';
import { scope } from '../lifetime/scope.js';
import { fromValues } from './from-values.js';
import * as native from './native.generated.js';
import type { Chosen, DefaultOf } from './result-types.js';
import type { Tensor } from './tensor.js';
import { build, writeElements } from './transfer.js';

/** A scalar, a string, a typed array, or equally long arrays of them to any depth. */
export type TensorValues = Scalar | string | TypedArray | readonly TensorValues[];

/** The option of calls that choose a dtype. */
export interface DTypeOptions<D extends DType = DType> {
  /** The dtype of the result. */
  dtype?: D;
}

/** Options of `tensor` and `fromBytes`. */
export interface TensorOptions<D extends DType = DType> extends DTypeOptions<D> {
  /** The shape to give the values, which must have exactly its count. */
  shape?: ShapeLike;
}

/** The option of every random call. */
export interface SeedOptions {
  /** An integer from 0 to 2^53 - 1. It gives the same values in every release. By default it is random. */
  seed?: number;
}

/** Options of `rand` and `randn`. */
export interface RandomOptions<D extends FloatDType = FloatDType> extends DTypeOptions<D>, SeedOptions {}

/**
 * Copies and converts values. Plain numbers default to `float32`, bigints to `int64` and booleans to `bool`; a
 * typed array keeps its type. A `Uint16Array` with a 16-bit float dtype is refused as ambiguous: see `fromBytes`.
 */
export function tensor<D extends DType = never, Values extends TensorValues = TensorValues>(
  values: Values,
  options?: TensorOptions<D>,
): Tensor<Chosen<D, DefaultOf<Values>>> {
  const op = 'tensor';
  refuseSurplus(op, arguments, 2);
  core(op);
  const { shape, dtype } = checkOptions(op, options, ['shape', 'dtype']);
  return fromValues(
    op,
    values,
    shape === undefined ? undefined : readShape(op, shape),
    optionalDType(op, dtype),
  ) as Tensor<Chosen<D, DefaultOf<Values>>>;
}

/** Copies raw little-endian elements of `dtype`. With no `shape` the result is a vector. */
export function fromBytes<D extends DType>(
  source: ArrayBufferLike | ArrayBufferView,
  options: TensorOptions<D> & { dtype: D },
): Tensor<D> {
  const op = 'fromBytes';
  refuseSurplus(op, arguments, 2);
  core(op);
  const { shape, dtype: asked } = checkOptions(op, options, ['shape', 'dtype']);
  const dtype = checkDType(op, asked ?? refuse(op, 'the dtype option', 'given', asked)) as D;
  if (dtype === 'string') throw new TensorError('DTYPE', `${op}: strings have no fixed size; use tensor()`);
  const given = shape === undefined ? undefined : readShape(op, shape);
  const bytes = bytesOf(source) ?? refuse(op, 'the source', 'an ArrayBuffer or a view of one', source);
  const count = bytes.length / byteSize(dtype);
  const sizes = given ?? [Math.floor(count)];
  checkElementCount(op, sizes, count, `${bytes.length} bytes of ${dtype}`);
  return build(op, dtype, sizes, (target) => writeElements(op, target, 0, bytes, dtype));
}

function dtypeOption(op: string, options: DTypeOptions | undefined): DType | undefined {
  return optionalDType(op, checkOptions(op, options, ['dtype']).dtype);
}

/** All zeros, of `float32` by default. For `string`, empty strings. */
export function zeros<D extends DType = 'float32'>(
  shape: ShapeLike,
  options?: DTypeOptions<D>,
): Tensor<NoInfer<D>> {
  const op = 'zeros';
  refuseSurplus(op, arguments, 2);
  return native.zeros(op, dtypeOption(op, options) ?? 'float32', readShape(op, shape));
}

/** All ones, of `float32` by default. */
export function ones<D extends DType = 'float32'>(
  shape: ShapeLike,
  options?: DTypeOptions<D>,
): Tensor<NoInfer<D>> {
  const op = 'ones';
  refuseSurplus(op, arguments, 2);
  return native.full(op, dtypeOption(op, options) ?? 'float32', readShape(op, shape), 1);
}

/** One value everywhere. The dtype defaults as in `tensor`. */
export function full<D extends DType = never, Value extends Scalar | string = Scalar | string>(
  shape: ShapeLike,
  value: Value,
  options?: DTypeOptions<D>,
): Tensor<Chosen<D, DefaultOf<Value>>> {
  const op = 'full';
  refuseSurplus(op, arguments, 3);
  const dtype = dtypeOption(op, options);
  const sizes = readShape(op, shape);
  if (typeof value !== 'string') return native.full(op, dtype, sizes, value);
  return scope(() => {
    const repeated = native.broadcastTo(op, fromValues(op, value, [], dtype), sizes);
    return native.convert(op, repeated, 'string', false, false);
  });
}

/** From `start` up to but excluding `stop`, `step` apart, of `float32` by default. `arange(n)` starts at 0. */
export function arange<D extends DType = 'float32'>(
  start: number,
  stop?: number | DTypeOptions<D>,
  step?: number | DTypeOptions<D>,
  options?: DTypeOptions<D>,
): Tensor<NoInfer<D>> {
  const op = 'arange';
  refuseSurplus(op, arguments, 4);
  const [[end, stride = 1], rest] = splitOptions(op, [stop, step], options, ['dtype']);
  const [from, to] = end === undefined ? [0, start] : [start, end];
  return native.arange(op, dtypeOption(op, rest) ?? 'float32', from, to, stride);
}

/** `count` evenly spaced values, both ends included, of `float32` by default. */
export function linspace<D extends DType = 'float32'>(
  start: number,
  stop: number,
  count: number,
  options?: DTypeOptions<D>,
): Tensor<NoInfer<D>> {
  const op = 'linspace';
  refuseSurplus(op, arguments, 4);
  return native.linspace(op, dtypeOption(op, options) ?? 'float32', start, stop, count);
}

/** The identity matrix, of `float32` by default. */
export function eye<D extends DType = 'float32'>(
  size: number,
  options?: DTypeOptions<D>,
): Tensor<NoInfer<D>> {
  const op = 'eye';
  refuseSurplus(op, arguments, 2);
  return native.eye(op, dtypeOption(op, options) ?? 'float32', size);
}

/** The periodic Hann window, `sin(π i / size)²`, for `stft`. It is `float32` by default. */
export function hannWindow<D extends FloatDType = 'float32'>(
  size: number,
  options?: DTypeOptions<D>,
): Tensor<NoInfer<D>> {
  const op = 'hannWindow';
  refuseSurplus(op, arguments, 2);
  return native.hannWindow(op, dtypeOption(op, options) ?? 'float32', size);
}

function random<D extends FloatDType>(
  op: 'rand' | 'randn',
  shape: ShapeLike,
  options: RandomOptions<D> | undefined,
): Tensor<D> {
  const { seed, dtype = 'float32' } = checkOptions(op, options, ['seed', 'dtype']);
  return (op === 'rand' ? native.rand : native.randn)(op, dtype, readShape(op, shape), checkSeed(op, seed));
}

/** Uniform on [0, 1), of `float32` by default. */
export function rand<D extends FloatDType = 'float32'>(
  shape: ShapeLike,
  options?: RandomOptions<D>,
): Tensor<NoInfer<D>> {
  refuseSurplus('rand', arguments, 2);
  return random('rand', shape, options);
}

/** Standard normal, of `float32` by default. */
export function randn<D extends FloatDType = 'float32'>(
  shape: ShapeLike,
  options?: RandomOptions<D>,
): Tensor<NoInfer<D>> {
  refuseSurplus('randn', arguments, 2);
  return random('randn', shape, options);
}

/** Uniform integers from `low` up to but excluding `high`, of `int32` by default. Both are within ±2^53. */
export function randint<D extends IntegerDType = 'int32'>(
  low: number,
  high: number,
  shape: ShapeLike,
  options?: SeedOptions & DTypeOptions<D>,
): Tensor<NoInfer<D>> {
  const op = 'randint';
  refuseSurplus(op, arguments, 4);
  const { seed, dtype = 'int32' } = checkOptions(op, options, ['seed', 'dtype']);
  for (const end of [low, high]) {
    if (!Number.isInteger(end) || Math.abs(end) > 2 ** 53)
      refuse(op, 'low and high', 'integers within ±2^53', end);
  }
  return native.randint(op, dtype, low, high, readShape(op, shape), checkSeed(op, seed));
}

/** The integers from 0 to `count - 1`, shuffled. To shuffle rows, `take` them in this order. */
export function permutation(count: number, options?: SeedOptions): Tensor<'int32'> {
  const op = 'permutation';
  refuseSurplus(op, arguments, 2);
  return native.permutation(op, count, checkSeed(op, checkOptions(op, options, ['seed']).seed));
}
