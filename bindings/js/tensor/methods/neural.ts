import {
  checkBoolean,
  checkFinite,
  checkFraction,
  checkOptions,
  checkSeed,
  refuse,
  splitOptions,
} from '../../core/checks.js';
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

/** Options of `leakyRelu`. */
export interface LeakyReluOptions {
  /** Multiplies the negative values. The default is 0.01. */
  slope?: number;
}

/** Options of `elu`. */
export interface EluOptions {
  /** Negative values tend to minus this. The default is 1. */
  alpha?: number;
}

/** Options of `layerNorm`, `rmsNorm`, `batchNorm` and `groupNorm`. */
export interface NormOptions {
  /** Added under the square root. The default is 1e-6 for `rmsNorm`, and 1e-5 for the others. */
  eps?: number;
}

/** Options of `rope`. */
export interface RopeOptions {
  /** The position of the first row. The default is 0. */
  offset?: number;
  /** The position of each row, in place of `offset`: integers that broadcast to the shape without its last axis. */
  positions?: Tensor;
  /** The base of the wavelengths. The default is 10000. */
  base?: number;
  /** The angle by which each pair turns from one position to the next, in place of `base`: a vector of floats. */
  frequencies?: Tensor;
  /** How many leading values of each row turn, an even number; the rest are copied. The default is all. */
  dimensions?: number;
  /** Pairs neighbours, instead of `i` with `i + dimensions / 2`. */
  interleaved?: boolean;
}

/** Options of `sample`. The filters apply in this order, and keep the tokens that those of transformers keep. */
export interface SampleOptions {
  /** Divides the logits. The default is 1, and 0 gives `argMax`. */
  temperature?: number;
  /** Keeps this many of the likeliest tokens, and any that tie with the last. The default, 0, keeps all. */
  topK?: number;
  /** Keeps the fewest likeliest tokens whose probabilities reach this sum, from 0 to 1. The default is 1. */
  topP?: number;
  /** Keeps the tokens that are at least this fraction as likely as the likeliest. The default is 0. */
  minP?: number;
  /** An integer from 0 to 2^53 - 1. Different seeds, and the rows of one call, draw independently. By default it is random. */
  seed?: number;
}

const ROPE_KEYS = ['offset', 'positions', 'base', 'frequencies', 'dimensions', 'interleaved'];
const SAMPLE_KEYS = ['temperature', 'topK', 'topP', 'minP', 'seed'];

function normArguments(
  op: string,
  vectors: (Tensor | null | NormOptions | undefined)[],
  options: NormOptions | undefined,
  defaultEps = 1e-5,
) {
  const [[weight, bias], { eps = defaultEps }] = splitOptions(op, vectors, options, ['eps']);
  return [weight, bias, checkFinite(op, 'eps', eps, 0)] as const;
}

/** Layers of neural networks, as PyTorch defines them. Floats may mix, and the result has this tensor's dtype. */
class NeuralMethods {
  /** `max(x, 0)`; NaN stays, and integers keep their dtype. */
  relu<D extends DType>(this: Tensor<D>): Tensor<D> {
    return unary('relu', this);
  }

  /** `x` where it is positive, and `slope * x` elsewhere. */
  leakyRelu<D extends DType>(this: Tensor<D>, options?: LeakyReluOptions): Tensor<Floating<D>> {
    const op = 'leakyRelu';
    const { slope = 0.01 } = checkOptions(op, options, ['slope']);
    return native.leak(op, this, op, checkFinite(op, 'slope', slope));
  }

  /** `x` where it is positive, and `alpha * (e^x - 1)` elsewhere. */
  elu<D extends DType>(this: Tensor<D>, options?: EluOptions): Tensor<Floating<D>> {
    const op = 'elu';
    const { alpha = 1 } = checkOptions(op, options, ['alpha']);
    return native.leak(op, this, op, checkFinite(op, 'alpha', alpha));
  }

  /** `log(1 + e^x)`, or `x` itself above 20. */
  softplus<D extends DType>(this: Tensor<D>): Tensor<Floating<D>> {
    return unary('softplus', this);
  }

  /** `x / 6 + 1 / 2`, clipped to between 0 and 1. */
  hardSigmoid<D extends DType>(this: Tensor<D>): Tensor<Floating<D>> {
    return unary('hardSigmoid', this);
  }

  /** `x * hardSigmoid(x)`. */
  hardSwish<D extends DType>(this: Tensor<D>): Tensor<Floating<D>> {
    return unary('hardSwish', this);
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
    const op = 'layerNorm';
    return native.normalizeLast(op, this, true, ...normArguments(op, [weight, bias], options));
  }

  /** Divides each line of the last axis by its root mean square, then applies `weight`. */
  rmsNorm<D extends DType>(
    this: Tensor<D>,
    weight?: Tensor | null | NormOptions,
    options?: NormOptions,
  ): Tensor<Floating<D>> {
    const op = 'rmsNorm';
    return native.normalizeLast(op, this, false, ...normArguments(op, [weight], options, 1e-6));
  }

  /**
   * `(x - mean) / sqrt(variance + eps) * weight + bias` of `[batch, channels, ...]`, from a trained model's values for
   * each channel.
   */
  batchNorm<D extends DType>(
    this: Tensor<D>,
    mean: Tensor,
    variance: Tensor,
    weight?: Tensor | null | NormOptions,
    bias?: Tensor | null | NormOptions,
    options?: NormOptions,
  ): Tensor<Floating<D>> {
    const op = 'batchNorm';
    return native.batchNorm(op, this, mean, variance, ...normArguments(op, [weight, bias], options));
  }

  /** Gives each of `groups` runs of channels of `[batch, channels, ...]` mean 0 and variance 1, then applies each channel's `weight` and `bias`. */
  groupNorm<D extends DType>(
    this: Tensor<D>,
    groups: number,
    weight?: Tensor | null | NormOptions,
    bias?: Tensor | null | NormOptions,
    options?: NormOptions,
  ): Tensor<Floating<D>> {
    const op = 'groupNorm';
    return native.groupNorm(op, this, groups, ...normArguments(op, [weight, bias], options));
  }

  /** Rotary position embedding, with positions along axis -2 and pairs along the last. */
  rope<D extends DType>(this: Tensor<D>, options?: RopeOptions): Tensor<Floating<D>> {
    const op = 'rope';
    const {
      offset,
      positions,
      base,
      frequencies,
      dimensions,
      interleaved = false,
    } = checkOptions(op, options, ROPE_KEYS);
    if (positions !== undefined && offset !== undefined)
      refuse(op, 'offset', 'left out if positions is given', offset);
    if (frequencies !== undefined && base !== undefined)
      refuse(op, 'base', 'left out if frequencies is given', base);
    if (base !== undefined && checkFinite(op, 'base', base) <= 0) refuse(op, 'base', 'above 0', base);
    const first = offset === undefined ? 0 : offset;
    return native.rope(op, this, positions, frequencies, first, base ?? 10000, dimensions, interleaved);
  }

  /**
   * Draws an index from the softmax of each row of the last axis. A logit of -Infinity is never drawn. A row that has
   * a NaN, or nothing but -Infinity, is an `ARGUMENT` error.
   */
  sample(this: Tensor, options?: SampleOptions): Tensor<'int32'> {
    const op = 'sample';
    const { temperature = 1, topK = 0, topP = 1, minP = 0, seed } = checkOptions(op, options, SAMPLE_KEYS);
    return native.sample(
      op,
      this,
      checkFinite(op, 'temperature', temperature, 0),
      topK,
      checkFraction(op, 'topP', topP),
      checkFraction(op, 'minP', minP),
      checkSeed(op, seed),
    );
  }
}

addMethods(NeuralMethods, { softmax: 1, logSoftmax: 1 });
declare module '../tensor.js' {
  interface Tensor extends NeuralMethods {}
}
