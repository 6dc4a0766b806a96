import { checkOptions } from '../../core/checks.js';
import type { DType } from '../../core/dtypes.js';
import { asOperand, borrowing } from '../array-arguments.js';
import { unary } from '../elementwise.js';
import * as native from '../native.generated.js';
import type { BoolAsInt8, Computed, Promoted, Real } from '../result-types.js';
import { type Tensor, addMethods, nativeOf } from '../tensor.js';
import type { ArrayValues } from '../types.js';
import type { Operand } from './binary.js';

/** Options of `nanToNum`. */
export interface NanToNumOptions {
  /** What stands for NaN. The default is 0. */
  nan?: number;
  /** What stands for infinity. The default is the dtype's largest value. */
  posInf?: number;
  /** What stands for -infinity. The default is the dtype's lowest value. */
  negInf?: number;
}

/** Elementwise functions. Real ones give `float32` for integers, and all compute float8 as `float32`. */
class UnaryMethods {
  /** `-x`. */
  neg<D extends DType>(this: Tensor<D>): Tensor<Computed<D>> {
    return unary('neg', this);
  }

  /** `|x|`. */
  abs<D extends DType>(this: Tensor<D>): Tensor<Computed<D>> {
    return unary('abs', this);
  }

  /** -1, 0 or 1; NaN stays. */
  sign<D extends DType>(this: Tensor<D>): Tensor<Computed<D>> {
    return unary('sign', this);
  }

  /** `x * x`. */
  square<D extends DType>(this: Tensor<D>): Tensor<BoolAsInt8<Computed<D>>> {
    return unary('square', this);
  }

  /** The square root. */
  sqrt<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('sqrt', this);
  }

  /** `1 / sqrt(x)`. */
  rsqrt<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('rsqrt', this);
  }

  /** `1 / x`. */
  reciprocal<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('reciprocal', this);
  }

  /** `e^x`. */
  exp<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('exp', this);
  }

  /** `e^x - 1`, accurate near 0. */
  expm1<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('expm1', this);
  }

  /** `2^x`. */
  exp2<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('exp2', this);
  }

  /** The natural logarithm. */
  log<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('log', this);
  }

  /** `log(1 + x)`, accurate near 0. */
  log1p<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('log1p', this);
  }

  /** The logarithm to base 2. */
  log2<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('log2', this);
  }

  /** The logarithm to base 10. */
  log10<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('log10', this);
  }

  /** The sine, of radians. */
  sin<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('sin', this);
  }

  /** The cosine, of radians. */
  cos<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('cos', this);
  }

  /** The tangent, of radians. */
  tan<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('tan', this);
  }

  /** The inverse sine, from -π/2 to π/2. */
  asin<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('asin', this);
  }

  /** The inverse cosine, from 0 to π. */
  acos<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('acos', this);
  }

  /** The inverse tangent, from -π/2 to π/2. */
  atan<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('atan', this);
  }

  /** The hyperbolic sine. */
  sinh<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('sinh', this);
  }

  /** The hyperbolic cosine. */
  cosh<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('cosh', this);
  }

  /** The hyperbolic tangent. */
  tanh<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('tanh', this);
  }

  /** The inverse hyperbolic sine. */
  asinh<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('asinh', this);
  }

  /** The inverse hyperbolic cosine. */
  acosh<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('acosh', this);
  }

  /** The inverse hyperbolic tangent. */
  atanh<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('atanh', this);
  }

  /** The error function. */
  erf<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('erf', this);
  }

  /** Rounds down. */
  floor<D extends DType>(this: Tensor<D>): Tensor<Computed<D>> {
    return unary('floor', this);
  }

  /** Rounds up. */
  ceil<D extends DType>(this: Tensor<D>): Tensor<Computed<D>> {
    return unary('ceil', this);
  }

  /** Rounds to the nearest integer, or to a number of decimals, and a tie to the even digit. -2 decimals are hundreds. */
  round<D extends DType>(this: Tensor<D>, decimals?: number): Tensor<Computed<D>> {
    const op = 'round';
    return decimals === undefined || decimals === 0
      ? unary(op, this)
      : native.roundToDecimals(op, this, decimals);
  }

  /** Rounds toward 0. */
  trunc<D extends DType>(this: Tensor<D>): Tensor<Computed<D>> {
    return unary('trunc', this);
  }

  /** Where the value is NaN. */
  isNaN(this: Tensor): Tensor<'bool'> {
    return unary('isNaN', this);
  }

  /** Where the value is either infinity. */
  isInf(this: Tensor): Tensor<'bool'> {
    return unary('isInf', this);
  }

  /** Where the value is neither NaN nor infinite. */
  isFinite(this: Tensor): Tensor<'bool'> {
    return unary('isFinite', this);
  }

  /** Where the value is 0. */
  logicalNot(this: Tensor): Tensor<'bool'> {
    return unary('logicalNot', this);
  }

  /** Every bit inverted. For `bool`, not. */
  bitwiseNot<D extends DType>(this: Tensor<D>): Tensor<D> {
    const op = 'bitwiseNot';
    nativeOf(op, this);
    return native.unary(op, this, this.dtype === 'bool' ? 'logicalNot' : op);
  }

  /** How many bits of an integer's magnitude are set. */
  bitCount(this: Tensor): Tensor<'uint8'> {
    return unary('bitCount', this);
  }

  /** Replaces NaN and the infinities with finite numbers. */
  nanToNum<D extends DType>(this: Tensor<D>, options?: NanToNumOptions): Tensor<D> {
    const op = 'nanToNum';
    const { nan = 0, posInf, negInf } = checkOptions(op, options, ['nan', 'posInf', 'negInf']);
    return native.nanToNum(op, this, nan, posInf, negInf);
  }

  /** Limits the values to a range. `null` leaves that side open, and NaN stays. */
  clip<D extends DType, Min extends Operand | ArrayValues = boolean, Max extends Operand | ArrayValues = Min>(
    this: Tensor<D>,
    min: Min | null,
    max?: Max | null,
  ): Tensor<Promoted<Promoted<D, Min>, Max>> {
    const op = 'clip';
    return borrowing([min, max], () =>
      native.clip(op, this, min && asOperand(op, this, min), max && asOperand(op, this, max)),
    );
  }
}

addMethods(UnaryMethods);
declare module '../tensor.js' {
  interface Tensor extends UnaryMethods {}
}
