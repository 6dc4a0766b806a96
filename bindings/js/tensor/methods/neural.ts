import { checkBoolean, checkFinite, checkOptions, refuse, splitOptions } from '../../core/checks.js';
import type { DType } from '../../core/dtypes.js';
import { unary } from '../elementwise.js';
import * as native from '../native.generated.js';
import type { Floating } from '../result-types.js';
import { type Tensor, addMethods } from '../tensor.js';

/** Options of `gelu`. */
export interface GeluOptions {
  /** Uses the `tanh` form instead of `erf`. */
  approximate?: boolean;
}

/** Options of `layerNorm` and `rmsNorm`. */
export interface NormOptions {
  /** Added under the square root. The default is 1e-5 for `layerNorm` and 1e-6 for `rmsNorm`. */
  eps?: number;
}

/** Options of `rope`. */
export interface RopeOptions {
  /** The position of the first row. The default is 0. */
  offset?: number;
  /** The base of the wavelengths. The default is 10000. */
  base?: number;
  /** Pairs neighbours, instead of `i` with `i + size / 2`. */
  interleaved?: boolean;
}

function normalizeLast<D extends DType>(
  op: 'layerNorm' | 'rmsNorm',
  x: Tensor,
  vectors: (Tensor | null | NormOptions | undefined)[],
  options: NormOptions | undefined,
): Tensor<D> {
  const centred = op === 'layerNorm';
  const [[weight, bias], { eps = centred ? 1e-5 : 1e-6 }] = splitOptions(op, vectors, options, ['eps']);
  return native.normalizeLast(op, x, centred, weight, bias, checkFinite(op, 'eps', eps, 0));
}

/** Layers of neural networks, as PyTorch defines them. Floats may mix, and the result has this tensor's dtype. */
class NeuralMethods {
  /** `max(x, 0)`; NaN stays, and integers keep their dtype. */
  relu<D extends DType>(this: Tensor<D>): Tensor<D> {
    return unary('relu', this);
  }

  /** `1 / (1 + e^-x)`. */
  sigmoid<D extends DType>(this: Tensor<D>): Tensor<Floating<D>> {
    return unary('sigmoid', this);
  }

  /** `x * sigmoid(x)`. */
  silu<D extends DType>(this: Tensor<D>): Tensor<Floating<D>> {
    return unary('silu', this);
  }

  /** `x` times the normal distribution function of `x`. */
  gelu<D extends DType>(this: Tensor<D>, options?: GeluOptions): Tensor<Floating<D>> {
    const { approximate = false } = checkOptions('gelu', options, ['approximate']);
    return native.unary('gelu', this, checkBoolean('gelu', 'approximate', approximate) ? 'geluTanh' : 'gelu');
  }

  /** `exp(x)` over its sum along an axis, with no overflow. */
  softmax<D extends DType>(this: Tensor<D>, axis = -1): Tensor<Floating<D>> {
    return native.softmax('softmax', this, axis, false);
  }

  /** The logarithm of `softmax`, with no underflow. */
  logSoftmax<D extends DType>(this: Tensor<D>, axis = -1): Tensor<Floating<D>> {
    return native.softmax('logSoftmax', this, axis, true);
  }

  /** Gives each line of the last axis mean 0 and variance 1, then applies `weight` and `bias`. */
  layerNorm<D extends DType>(
    this: Tensor<D>,
    weight?: Tensor | null | NormOptions,
    bias?: Tensor | null | NormOptions,
    options?: NormOptions,
  ): Tensor<Floating<D>> {
    return normalizeLast('layerNorm', this, [weight, bias], options);
  }

  /** Divides each line of the last axis by its root mean square, then applies `weight`. */
  rmsNorm<D extends DType>(
    this: Tensor<D>,
    weight?: Tensor | null | NormOptions,
    options?: NormOptions,
  ): Tensor<Floating<D>> {
    return normalizeLast('rmsNorm', this, [weight], options);
  }

  /** Rotary position embedding, with positions along axis -2 and pairs along the last. */
  rope<D extends DType>(this: Tensor<D>, options?: RopeOptions): Tensor<Floating<D>> {
    const op = 'rope';
    const {
      offset = 0,
      base = 10000,
      interleaved = false,
    } = checkOptions(op, options, ['offset', 'base', 'interleaved']);
    if (checkFinite(op, 'base', base) <= 0) refuse(op, 'base', 'above 0', base);
    return native.rope(op, this, offset, base, interleaved);
  }
}

addMethods(NeuralMethods, { softmax: 1, logSoftmax: 1 });
declare module '../tensor.js' {
  interface Tensor extends NeuralMethods {}
}
