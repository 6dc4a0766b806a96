import type { DType, Scalar } from '../../core/dtypes.js';
import { binary } from '../elementwise.js';
import { type Tensor, addMethods } from '../tensor.js';
import type { Promoted } from '../types.js';

/** The other side of a binary operation. */
export type Operand = Tensor | Scalar;

/** Elementwise operations with a tensor, which broadcasts, or with a scalar, which takes this tensor's dtype. */
class BinaryMethods {
  /** The sum. For `bool`, or. */
  add<D extends DType, O extends Operand>(this: Tensor<D>, other: O): Tensor<Promoted<D, O>> {
    return binary('add', this, other);
  }

  /** The difference. */
  sub<D extends DType, O extends Operand>(this: Tensor<D>, other: O): Tensor<Promoted<D, O>> {
    return binary('sub', this, other);
  }

  /** The product. For `bool`, and. */
  mul<D extends DType, O extends Operand>(this: Tensor<D>, other: O): Tensor<Promoted<D, O>> {
    return binary('mul', this, other);
  }

  /** The true quotient; `float32` for integers. */
  div<D extends DType, O extends Operand>(this: Tensor<D>, other: O): Tensor<Promoted<D, O>> {
    return binary('div', this, other);
  }

  /** The quotient, rounded down. Integer division by 0 gives 0. */
  floorDiv<D extends DType, O extends Operand>(this: Tensor<D>, other: O): Tensor<Promoted<D, O>> {
    return binary('floorDiv', this, other);
  }

  /** The remainder of `floorDiv`, which has the divisor's sign. */
  mod<D extends DType, O extends Operand>(this: Tensor<D>, other: O): Tensor<Promoted<D, O>> {
    return binary('mod', this, other);
  }

  /** The power. An integer to a negative power is 0, except for the bases 1 and -1. */
  pow<D extends DType, O extends Operand>(this: Tensor<D>, other: O): Tensor<Promoted<D, O>> {
    return binary('pow', this, other);
  }

  /** The larger of the two, or NaN if either is. */
  maximum<D extends DType, O extends Operand>(this: Tensor<D>, other: O): Tensor<Promoted<D, O>> {
    return binary('maximum', this, other);
  }

  /** The smaller of the two, or NaN if either is. */
  minimum<D extends DType, O extends Operand>(this: Tensor<D>, other: O): Tensor<Promoted<D, O>> {
    return binary('minimum', this, other);
  }

  /** Where the two are equal. NaN equals nothing. */
  equal(this: Tensor, other: Operand): Tensor<'bool'> {
    return binary('equal', this, other);
  }

  /** Where the two differ. */
  notEqual(this: Tensor, other: Operand): Tensor<'bool'> {
    return binary('notEqual', this, other);
  }

  /** Where this is less. */
  less(this: Tensor, other: Operand): Tensor<'bool'> {
    return binary('less', this, other);
  }

  /** Where this is less or equal. */
  lessEqual(this: Tensor, other: Operand): Tensor<'bool'> {
    return binary('lessEqual', this, other);
  }

  /** Where this is greater. */
  greater(this: Tensor, other: Operand): Tensor<'bool'> {
    return binary('greater', this, other);
  }

  /** Where this is greater or equal. */
  greaterEqual(this: Tensor, other: Operand): Tensor<'bool'> {
    return binary('greaterEqual', this, other);
  }

  /** Where neither is 0. */
  logicalAnd(this: Tensor, other: Operand): Tensor<'bool'> {
    return binary('logicalAnd', this, other);
  }

  /** Where either is not 0. */
  logicalOr(this: Tensor, other: Operand): Tensor<'bool'> {
    return binary('logicalOr', this, other);
  }

  /** Where exactly one is not 0. */
  logicalXor(this: Tensor, other: Operand): Tensor<'bool'> {
    return binary('logicalXor', this, other);
  }
}

addMethods(BinaryMethods);
declare module '../tensor.js' {
  interface Tensor extends BinaryMethods {}
}
