import { checkOptions } from '../../core/checks.js';
import type { DType, Scalar } from '../../core/dtypes.js';
import { asOperand, borrowing } from '../array-arguments.js';
import { type BinaryOp, binary, compare } from '../elementwise.js';
import * as native from '../native.generated.js';
import type { BoolAsInt8, Chosen, Promoted, Real } from '../result-types.js';
import { type Tensor, addMethods } from '../tensor.js';
import type { ArrayValues } from '../types.js';

/** The other side of a binary operation. */
export type Operand = Tensor | Scalar;

/** The option of arithmetic. */
export interface ArithmeticOptions<Out extends DType = DType> {
  /**
   * Takes the result, and is returned in place of a new handle. It may be an operand, or overlap one. It has the
   * result's shape. The result is converted to its dtype, but not from a float to an integer, nor from either to `bool`.
   */
  out?: Tensor<Out> | null;
}

function arithmetic<D extends DType>(
  op: BinaryOp,
  a: Tensor,
  b: Operand | ArrayValues,
  options: ArithmeticOptions | undefined,
): Tensor<D> {
  const { out } = checkOptions(op, options, ['out']);
  if (out === undefined || out === null) return binary(op, a, b);
  borrowing([b], () => native.binaryInto(op, a, op, asOperand(op, a, b), out));
  return out as Tensor<D>;
}

/** Elementwise operations with a tensor or an array, which broadcasts, or with a scalar. Plain numbers take this tensor's dtype. */
class BinaryMethods {
  /** The sum. For `bool`, or. */
  add<D extends DType, O extends Operand | ArrayValues, Out extends DType = never>(
    this: Tensor<D>,
    other: O,
    options?: ArithmeticOptions<Out>,
  ): Tensor<Chosen<Out, Promoted<D, O>>> {
    return arithmetic('add', this, other, options);
  }

  /** The difference. */
  sub<D extends DType, O extends Operand | ArrayValues, Out extends DType = never>(
    this: Tensor<D>,
    other: O,
    options?: ArithmeticOptions<Out>,
  ): Tensor<Chosen<Out, Promoted<D, O>>> {
    return arithmetic('sub', this, other, options);
  }

  /** The product. For `bool`, and. */
  mul<D extends DType, O extends Operand | ArrayValues, Out extends DType = never>(
    this: Tensor<D>,
    other: O,
    options?: ArithmeticOptions<Out>,
  ): Tensor<Chosen<Out, Promoted<D, O>>> {
    return arithmetic('mul', this, other, options);
  }

  /** The true quotient; `float32` for integers. */
  div<D extends DType, O extends Operand | ArrayValues, Out extends DType = never>(
    this: Tensor<D>,
    other: O,
    options?: ArithmeticOptions<Out>,
  ): Tensor<Chosen<Out, Real<Promoted<D, O>>>> {
    return arithmetic('div', this, other, options);
  }

  /** `other - this`, for `2 - t`. */
  rsub<D extends DType, O extends Operand | ArrayValues, Out extends DType = never>(
    this: Tensor<D>,
    other: O,
    options?: ArithmeticOptions<Out>,
  ): Tensor<Chosen<Out, Promoted<D, O>>> {
    return arithmetic('rsub', this, other, options);
  }

  /** `other / this`, for `1 / t`. */
  rdiv<D extends DType, O extends Operand | ArrayValues, Out extends DType = never>(
    this: Tensor<D>,
    other: O,
    options?: ArithmeticOptions<Out>,
  ): Tensor<Chosen<Out, Real<Promoted<D, O>>>> {
    return arithmetic('rdiv', this, other, options);
  }

  /** The quotient, rounded down. Integer division by 0 gives 0. */
  floorDiv<D extends DType, O extends Operand | ArrayValues, Out extends DType = never>(
    this: Tensor<D>,
    other: O,
    options?: ArithmeticOptions<Out>,
  ): Tensor<Chosen<Out, BoolAsInt8<Promoted<D, O>>>> {
    return arithmetic('floorDiv', this, other, options);
  }

  /** The remainder of `floorDiv`, which has the divisor's sign. */
  mod<D extends DType, O extends Operand | ArrayValues, Out extends DType = never>(
    this: Tensor<D>,
    other: O,
    options?: ArithmeticOptions<Out>,
  ): Tensor<Chosen<Out, BoolAsInt8<Promoted<D, O>>>> {
    return arithmetic('mod', this, other, options);
  }

  /** The power. An integer to a negative power is 0, except for the bases 1 and -1. */
  pow<D extends DType, O extends Operand | ArrayValues, Out extends DType = never>(
    this: Tensor<D>,
    other: O,
    options?: ArithmeticOptions<Out>,
  ): Tensor<Chosen<Out, BoolAsInt8<Promoted<D, O>>>> {
    return arithmetic('pow', this, other, options);
  }

  /** The larger of the two, or NaN if either is. */
  maximum<D extends DType, O extends Operand | ArrayValues, Out extends DType = never>(
    this: Tensor<D>,
    other: O,
    options?: ArithmeticOptions<Out>,
  ): Tensor<Chosen<Out, Promoted<D, O>>> {
    return arithmetic('maximum', this, other, options);
  }

  /** The smaller of the two, or NaN if either is. */
  minimum<D extends DType, O extends Operand | ArrayValues, Out extends DType = never>(
    this: Tensor<D>,
    other: O,
    options?: ArithmeticOptions<Out>,
  ): Tensor<Chosen<Out, Promoted<D, O>>> {
    return arithmetic('minimum', this, other, options);
  }

  /** The angle of the point whose y is this and whose x is `other`, from -π to π. */
  atan2<D extends DType, O extends Operand | ArrayValues, Out extends DType = never>(
    this: Tensor<D>,
    other: O,
    options?: ArithmeticOptions<Out>,
  ): Tensor<Chosen<Out, Real<Promoted<D, O>>>> {
    return arithmetic('atan2', this, other, options);
  }

  /** `sqrt(this² + other²)`, with no overflow on the way. */
  hypot<D extends DType, O extends Operand | ArrayValues, Out extends DType = never>(
    this: Tensor<D>,
    other: O,
    options?: ArithmeticOptions<Out>,
  ): Tensor<Chosen<Out, Real<Promoted<D, O>>>> {
    return arithmetic('hypot', this, other, options);
  }

  /** The bits that both have. It takes integers and `bool`, as the next four do. */
  bitwiseAnd<D extends DType, O extends Operand | ArrayValues, Out extends DType = never>(
    this: Tensor<D>,
    other: O,
    options?: ArithmeticOptions<Out>,
  ): Tensor<Chosen<Out, Promoted<D, O>>> {
    return arithmetic('bitwiseAnd', this, other, options);
  }

  /** The bits that either has. */
  bitwiseOr<D extends DType, O extends Operand | ArrayValues, Out extends DType = never>(
    this: Tensor<D>,
    other: O,
    options?: ArithmeticOptions<Out>,
  ): Tensor<Chosen<Out, Promoted<D, O>>> {
    return arithmetic('bitwiseOr', this, other, options);
  }

  /** The bits that exactly one has. */
  bitwiseXor<D extends DType, O extends Operand | ArrayValues, Out extends DType = never>(
    this: Tensor<D>,
    other: O,
    options?: ArithmeticOptions<Out>,
  ): Tensor<Chosen<Out, Promoted<D, O>>> {
    return arithmetic('bitwiseXor', this, other, options);
  }

  /** `this << other`. A count that is negative, or the width or more, shifts every bit out. */
  shiftLeft<D extends DType, O extends Operand | ArrayValues, Out extends DType = never>(
    this: Tensor<D>,
    other: O,
    options?: ArithmeticOptions<Out>,
  ): Tensor<Chosen<Out, BoolAsInt8<Promoted<D, O>>>> {
    return arithmetic('shiftLeft', this, other, options);
  }

  /** `this >> other`, which keeps the sign. */
  shiftRight<D extends DType, O extends Operand | ArrayValues, Out extends DType = never>(
    this: Tensor<D>,
    other: O,
    options?: ArithmeticOptions<Out>,
  ): Tensor<Chosen<Out, BoolAsInt8<Promoted<D, O>>>> {
    return arithmetic('shiftRight', this, other, options);
  }

  /** Where the two are equal. NaN equals nothing. */
  equal(this: Tensor, other: Operand | ArrayValues): Tensor<'bool'> {
    return compare('equal', this, other);
  }

  /** Where the two differ. */
  notEqual(this: Tensor, other: Operand | ArrayValues): Tensor<'bool'> {
    return compare('notEqual', this, other);
  }

  /** Where this is less. */
  less(this: Tensor, other: Operand | ArrayValues): Tensor<'bool'> {
    return compare('less', this, other);
  }

  /** Where this is less or equal. */
  lessEqual(this: Tensor, other: Operand | ArrayValues): Tensor<'bool'> {
    return compare('lessEqual', this, other);
  }

  /** Where this is greater. */
  greater(this: Tensor, other: Operand | ArrayValues): Tensor<'bool'> {
    return compare('greater', this, other);
  }

  /** Where this is greater or equal. */
  greaterEqual(this: Tensor, other: Operand | ArrayValues): Tensor<'bool'> {
    return compare('greaterEqual', this, other);
  }

  /** Where neither is 0. */
  logicalAnd(this: Tensor, other: Operand | ArrayValues): Tensor<'bool'> {
    return compare('logicalAnd', this, other);
  }

  /** Where either is not 0. */
  logicalOr(this: Tensor, other: Operand | ArrayValues): Tensor<'bool'> {
    return compare('logicalOr', this, other);
  }

  /** Where exactly one is not 0. */
  logicalXor(this: Tensor, other: Operand | ArrayValues): Tensor<'bool'> {
    return compare('logicalXor', this, other);
  }
}

addMethods(BinaryMethods);
declare module '../tensor.js' {
  interface Tensor extends BinaryMethods {}
}
