import { refuse } from '../core/checks.js';
import { type DType, byteSize } from '../core/dtypes.js';
import { TensorError } from '../core/errors.js';
import { passScalar, returnedDType, returnedList, returnedShape, returnedTensor } from '../core/exchange.js';
import type { NativeTensor } from '../core/module.js';
import { core } from '../core/native.js';
import { elementCount } from '../core/sizes.js';
import { Handle, lifetimeOf } from '../lifetime/handle.js';
import type { TensorMethods } from './methods/index.js';

const OWN_CALL = Symbol();

/**
 * Whether the value is a real tensor, which `instanceof` alone does not prove.
 * @internal
 */
export let isTensor: (value: unknown) => value is Tensor;

/**
 * Wraps the tensor that the core has just returned, or throws its failure.
 * @internal
 */
export let adopt: <D extends DType = DType>(op: string, native: NativeTensor | null) => Tensor<D>;

/* eslint-disable @typescript-eslint/no-unsafe-declaration-merging, @typescript-eslint/no-empty-object-type,
   @typescript-eslint/no-unused-vars -- methods/index.ts installs what this interface adds. */
export interface Tensor<D extends DType = DType> extends TensorMethods {}

/**
 * A handle on a strided, row-major array in the shared heap. Make one with `tensor`, `zeros`, `load` and the like.
 * Arguments are borrowed, and each result is a new handle unless its comment says otherwise.
 */
export class Tensor<D extends DType = DType> extends Handle {
  readonly #dtype: D;
  readonly #shape: number[];

  private constructor(key: symbol, native: NativeTensor) {
    if (key !== OWN_CALL)
      throw new TensorError('ARGUMENT', 'Tensor: use tensor(), zeros() or another function to make one');
    const dtype = returnedDType();
    const shape = returnedShape();
    super(native);
    this.#dtype = dtype as D;
    this.#shape = shape;
  }

  static {
    isTensor = (value): value is Tensor => typeof value === 'object' && value !== null && #dtype in value;
    adopt = (op, native) => new Tensor(OWN_CALL, returnedTensor(op, native));
  }

  /** The type of the elements. It still answers after disposal. */
  get dtype(): D {
    return this.#dtype;
  }

  /** The length of each axis, frozen. It still answers after disposal. */
  get shape(): readonly number[] {
    return Object.freeze(this.#shape);
  }

  /** The number of axes, at most 32. */
  get rank(): number {
    return this.#shape.length;
  }

  /** The number of elements. */
  get size(): number {
    return elementCount(this.#shape);
  }

  /** The distance between neighbours along each axis, in elements. */
  get strides(): readonly number[] {
    nativeOf('strides', this).listStrides();
    return Object.freeze(returnedList());
  }

  /** The size of the elements as a dense copy would store them; for strings, of their UTF-8. */
  get numBytes(): number {
    const native = nativeOf('numBytes', this);
    return this.#dtype === 'string' ? native.textBytes() : this.size * byteSize(this.#dtype);
  }

  /** Whether the elements lie in row-major order with no gaps. */
  get isContiguous(): boolean {
    return nativeOf('isContiguous', this).isContiguous();
  }

  /**
   * Also keeps reactive frameworks such as Vue from wrapping it in a proxy, which private fields do not survive.
   * @internal
   */
  get [Symbol.toStringTag](): string {
    return 'Tensor';
  }
}

/**
 * The same for an operation with two results.
 * @internal
 */
export function adoptPair<A extends DType, B extends DType>(
  op: string,
  native: NativeTensor | null,
): [Tensor<A>, Tensor<B>] {
  const first = adopt<A>(op, native);
  try {
    return [first, adopt<B>(op, core(op).takeSecond())];
  } catch (error) {
    first.dispose();
    throw error;
  }
}

/**
 * It is valid until users' code next runs.
 * @internal
 */
export function nativeOf(op: string, value: unknown, name = 'the operand'): NativeTensor {
  if (!isTensor(value)) refuse(op, name, 'a tensor', value);
  const { native } = lifetimeOf(value)!;
  if (native) return native as NativeTensor;
  throw new TensorError('DISPOSED', `${op}: ${name}, ${value.dtype} [${value.shape}], has been disposed`);
}

/** @internal */
export function optionalNative(op: string, value: unknown, name: string): NativeTensor | null {
  return value === undefined || value === null ? null : nativeOf(op, value, name);
}

/**
 * A tensor's native handle, or null once a scalar is in the exchange.
 * @internal
 */
export function passOperand(op: string, value: unknown, name: string, slot = 0): NativeTensor | null {
  if (typeof value === 'object') return nativeOf(op, value, name);
  passScalar(op, name, value, slot);
  return null;
}
