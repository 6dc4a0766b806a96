import type { DType } from '../../core/dtypes.js';
import { unary } from '../elementwise.js';
import * as native from '../native.generated.js';
import type { BoolAsInt8, Computed, Promoted, Real } from '../result-types.js';
import { type Tensor, addMethods } from '../tensor.js';
import type { Operand } from './binary.js';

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

  /** The sine, of radians. */
  sin<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('sin', this);
  }

  /** The cosine, of radians. */
  cos<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('cos', this);
  }

  /** The hyperbolic tangent. */
  tanh<D extends DType>(this: Tensor<D>): Tensor<Real<D>> {
    return unary('tanh', this);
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

  /** Limits the values to a range. `null` leaves that side open, and NaN stays. */
  clip<D extends DType, Min extends Operand = boolean, Max extends Operand = Min>(
    this: Tensor<D>,
    min: Min | null,
    max?: Max | null,
  ): Tensor<Promoted<Promoted<D, Min>, Max>> {
    return native.clip('clip', this, min, max);
  }
}

addMethods(UnaryMethods);
declare module '../tensor.js' {
  interface Tensor extends UnaryMethods {}
}
