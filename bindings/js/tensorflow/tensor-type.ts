import { limitArguments } from '../core/arity.js';
import { type TypedArray, dtypeOfArray } from '../core/arrays.js';
import { refuse } from '../core/checks.js';
import { type DType, type ElementOf, byteSize } from '../core/dtypes.js';
import { TensorError } from '../core/errors.js';
import { type ShapeLike, checkElementCount, readShape } from '../core/partial-shape.js';
import { isAsync, scope } from '../lifetime/scope.js';
import { fromValues } from '../tensor/from-values.js';
import * as native from '../tensor/native.generated.js';
import { type Tensor, isTensor, nativeOf } from '../tensor/tensor.js';
import { copyAs } from '../tensor/transfer.js';
import { JTensor } from './jtensor.js';

/** A value for an element of a dtype: what it reads as, or for the 64-bit integers a number too. */
export type ValueFor<D extends DType> = ElementOf<D> | (D extends 'int64' | 'uint64' ? number : never);

/** Such values in arrays of any depth. */
export type ValuesFor<D extends DType> = readonly (ValueFor<D> | ValuesFor<D> | TypedArray)[];

/** The factories of one dtype, after TensorFlow Java's. They return ordinary tensors. */
export interface TensorType<D extends DType> {
  /** The dtype's name. */
  readonly dataType: D;
  /** The size of an element in bytes; -1 for strings, whose size varies. */
  readonly byteSize: number;
  /** A tensor of rank 0. */
  scalarOf(value: ValueFor<D>): Tensor<D>;
  /** A tensor of rank 1. */
  vectorOf(...values: ValueFor<D>[]): Tensor<D>;
  /**
   * Given a shape, a zeroed tensor; a plain array is always a shape. Given a tensor, a `JTensor` or a typed array,
   * a converted copy.
   */
  tensorOf(shapeOrSource: ShapeLike | Tensor | JTensor | TypedArray): Tensor<D>;
  /** Hands a zeroed tensor to `init`, which must be synchronous, and returns it. If `init` throws, it is freed. */
  tensorOf(shape: ShapeLike, init: (tensor: Tensor<D>) => void): Tensor<D>;
  /** A converted copy of `data` in row-major order, which must have exactly the shape's count. */
  tensorOf(shape: ShapeLike, data: ValuesFor<D> | Tensor | JTensor | TypedArray): Tensor<D>;
  // TypeScript's instanceof ignores type arguments, and without the intersection would take any tensor for this one.
  /** Makes `instanceof` hold for every tensor of the dtype. */
  [Symbol.hasInstance](value: unknown): value is Tensor<D> & { readonly dtype: D };
}

function fromScalars(op: string, values: unknown[], shape: number[], dtype: DType): Tensor {
  for (const value of values) if (typeof value === 'object') refuse(op, 'each value', 'a scalar', value);
  return fromValues(op, values, shape, dtype);
}

function copyOf(op: string, source: unknown, shape: number[] | undefined, dtype: DType): Tensor {
  if (source instanceof JTensor) return scope(() => copyOf(op, source.toTensor(), shape, dtype));
  if (!isTensor(source)) return fromValues(op, source, shape, dtype);
  nativeOf(op, source, 'the source');
  if (shape) checkElementCount(op, shape, source.size);
  return scope(() => copyAs(op, source, dtype).reshape(shape ?? source.shape));
}

function initialised(op: string, shape: number[], dtype: DType, init?: (tensor: Tensor) => void): Tensor {
  if (init && isAsync(init)) throw new TensorError('ARGUMENT', `${op}: init must be synchronous`);
  const tensor = native.zeros(op, dtype, shape);
  try {
    init?.(tensor);
    nativeOf(op, tensor, 'the new tensor');
    return tensor;
  } catch (error) {
    tensor.dispose();
    throw error;
  }
}

/** @internal */
export function tensorType<D extends DType>(name: string, dtype: D): TensorType<D> {
  // A class, since test frameworks take only a function on the right of instanceof.
  const Type = class {
    static readonly dataType = dtype;
    static readonly byteSize = dtype === 'string' ? -1 : byteSize(dtype);

    constructor() {
      throw new TensorError('ARGUMENT', `${name}: use scalarOf(), vectorOf() or tensorOf() to make one`);
    }

    static scalarOf(value: unknown): Tensor {
      return fromScalars(`${name}.scalarOf`, [value], [], dtype);
    }

    static vectorOf(...values: unknown[]): Tensor {
      return fromScalars(`${name}.vectorOf`, values, [values.length], dtype);
    }

    static tensorOf(first: unknown, second?: unknown): Tensor {
      const op = `${name}.tensorOf`;
      const isSource = isTensor(first) || first instanceof JTensor || dtypeOfArray(first);
      if (isSource && second === undefined) return copyOf(op, first, undefined, dtype);
      const shape = readShape(op, first);
      if (second !== undefined && typeof second !== 'function') return copyOf(op, second, shape, dtype);
      return initialised(op, shape, dtype, second as (() => void) | undefined);
    }

    static [Symbol.hasInstance](value: unknown): boolean {
      return isTensor(value) && value.dtype === dtype;
    }
  };
  limitArguments(Type, { vectorOf: Infinity });
  return Object.defineProperty(Type, 'name', { value: name }) as unknown as TensorType<D>;
}
