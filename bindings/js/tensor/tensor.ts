import { type Arities, limitArguments } from '../core/arity.js';
import { checkList, refuse } from '../core/checks.js';
import type { DType } from '../core/dtypes.js';
import { TensorError } from '../core/errors.js';
import { type NativeTensor, type ReturnedTensor, put, putScalar } from '../core/exchange.js';
import { elementCount } from '../core/sizes.js';
import { Handle, lifetimeOf } from '../lifetime/handle.js';

const OWN_CALL = Symbol();

/**
 * Whether the value is a real tensor, which `instanceof` alone does not prove.
 * @internal
 */
export let isTensor: (value: unknown) => value is Tensor;

/**
 * Wraps a tensor that the core has returned.
 * @internal
 */
export let adopt: <D extends DType = DType>(returned: ReturnedTensor) => Tensor<D>;

/**
 * A handle on a strided, row-major array in the shared heap. Make one with `tensor`, `zeros`, `load` and the like.
 * Arguments are borrowed, and each result is a new handle unless its comment says otherwise.
 */
export class Tensor<D extends DType = DType> extends Handle {
  readonly #dtype: D;
  readonly #shape: number[];

  private constructor(key: symbol, returned: ReturnedTensor) {
    if (key !== OWN_CALL)
      throw new TensorError('ARGUMENT', 'Tensor: use tensor(), zeros() or another function to make one');
    super(returned.native);
    this.#dtype = returned.dtype as D;
    this.#shape = returned.shape;
  }

  static {
    isTensor = (value): value is Tensor => typeof value === 'object' && value !== null && #dtype in value;
    adopt = (returned) => new Tensor(OWN_CALL, returned);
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

  /** A view with the axes reversed, as `transpose()` gives. Each use makes a handle. */
  get T(): Tensor<D> {
    return this.transpose();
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
 * Gives Tensor the methods of a class. The caller adds their types, by merging that class into Tensor's interface.
 * @internal
 */
export function addMethods({ prototype }: { prototype: object }, arities?: Arities): void {
  limitArguments(prototype, arities);
  const members: PropertyDescriptorMap = Object.getOwnPropertyDescriptors(prototype);
  Reflect.deleteProperty(members, 'constructor');
  // Rollup drops `Object.defineProperties` here as dead code, if the program never names the class.
  for (const key of Reflect.ownKeys(members)) Reflect.defineProperty(Tensor.prototype, key, members[key]);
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
export function checkTensors(op: string, name: string, value: unknown): Tensor[] {
  return checkList(op, name, value, (item) =>
    isTensor(item) ? item : refuse(op, `each of ${name}`, 'a tensor', item),
  );
}

/** @internal */
export function putTensor(op: string, name: string, value: unknown): void {
  put(nativeOf(op, value, name).address);
}

/**
 * A tensor that was made of plain numbers. Beside a float, it has no more say in the dtype than one number has.
 * @internal
 */
export class PlainNumbers {
  readonly #tensor: Tensor;

  constructor(tensor: Tensor) {
    this.#tensor = tensor;
  }

  static tensorOf(value: object | null): Tensor | undefined {
    return value && #tensor in value ? value.#tensor : undefined;
  }
}

/** @internal */
export function putOperand(op: string, name: string, value: unknown): void {
  if (typeof value !== 'object') {
    put(0);
    return putScalar(name, value);
  }
  const plain = isTensor(value) ? undefined : PlainNumbers.tensorOf(value);
  put(plain ? 2 : 1);
  putTensor(op, name, plain ?? value);
}
