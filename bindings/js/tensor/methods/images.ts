import {
  checkInteger,
  checkIntegers,
  checkList,
  checkOptions,
  refuse,
  splitOptions,
} from '../../core/checks.js';
import type { DType } from '../../core/dtypes.js';
import * as native from '../native.generated.js';
import type { Floating } from '../result-types.js';
import { type Tensor, addMethods } from '../tensor.js';

/** One number for all the axes that a window slides along, or one for each. */
export type PerAxis = number | readonly number[];

/**
 * A width for all axes, or for each a width or a `[before, after]`. `'valid'` is none. `'same'` is TensorFlow's rule:
 * enough for `ceil(length / stride)` results, with any odd one at the end.
 */
export type Padding = number | readonly (number | readonly number[])[] | 'same' | 'valid';

/** Options of `conv1d` and `conv2d`. */
export interface ConvOptions {
  /** The default is 1. */
  stride?: PerAxis;
  /** Zeros around the input. The default is none. */
  padding?: Padding;
  /** The distance between taps. The default is 1. */
  dilation?: PerAxis;
  /** Splits the channels into this many separate convolutions. One for each input channel is depthwise. The default is 1. */
  groups?: number;
}

/** Options of `convTranspose1d` and `convTranspose2d`. Their `padding` is cut from the result; `'same'` leaves `length * stride`. */
export interface ConvTransposeOptions extends ConvOptions {
  /** Lengthens the result at its end, by less than the stride or the dilation. The default is 0. */
  outputPadding?: PerAxis;
}

/** The options that all pooling takes. */
export interface PoolOptions {
  /** The default is the window's size. */
  stride?: PerAxis;
  /** Each side's must be narrower than the window. The default is none. */
  padding?: Padding;
  /** Keeps a last window that overhangs the end. */
  ceilMode?: boolean;
}

/** Options of `maxPool1d` and `maxPool2d`. */
export interface MaxPoolOptions extends PoolOptions {
  /** The distance between taps. The default is 1. */
  dilation?: PerAxis;
}

/** Options of `avgPool1d` and `avgPool2d`. */
export interface AvgPoolOptions extends PoolOptions {
  /** Counts the padding as zeros in each mean. The default is true; TensorFlow's pooling leaves it out. */
  countIncludePad?: boolean;
}

/** How `resize` finds the values between pixels. */
export type ResizeMode = 'nearest' | 'bilinear' | 'bicubic';

/** Options of `resize`. */
export interface ResizeOptions<Mode extends ResizeMode = ResizeMode> {
  /** The default is `'bilinear'`. */
  mode?: Mode;
  /** Averages over all the pixels that a smaller image leaves out, as Pillow does. Photographs need it. */
  antialias?: boolean;
  /** Lines up the centres of the corner pixels, instead of the images' edges. */
  alignCorners?: boolean;
}

type Axes = 1 | 2;
type Bias<Options> = Tensor | null | Options | undefined;

const CONV_KEYS = ['stride', 'padding', 'dilation', 'groups'];
const TRANSPOSED_KEYS = [...CONV_KEYS, 'outputPadding'];
const MAX_KEYS = ['stride', 'padding', 'dilation', 'ceilMode'];
const AVERAGE_KEYS = ['stride', 'padding', 'ceilMode', 'countIncludePad'];

function perAxis(op: string, name: string, value: unknown, count: number): number[] {
  if (!Array.isArray(value)) return Array<number>(count).fill(checkInteger(op, name, value));
  const values = checkIntegers(op, name, value);
  return values.length === count ? values : refuse(op, name, `an integer, or a list of ${count}`, values);
}

/** Gives the widths before and after each axis, or nothing for `'same'`. */
function paddingOf(op: string, padding: unknown, axes: Axes): number[] | undefined {
  if (padding === 'same') return undefined;
  if (padding === 'valid' || typeof padding === 'number')
    return perAxis(op, 'padding', padding === 'valid' ? 0 : padding, 2 * axes);
  const needs = `'same', an integer, or a list of ${axes}, each an integer or [before, after]`;
  if (!Array.isArray(padding)) refuse(op, 'padding', needs, padding);
  // With one axis, two numbers can only be its pair.
  if (axes === 1 && padding.length === 2) return perAxis(op, 'padding', padding, 2);
  const pairs = checkList(op, 'padding', padding, (item) => perAxis(op, 'the padding of an axis', item, 2));
  return pairs.length === axes ? pairs.flat() : refuse(op, 'padding', needs, padding);
}

function slideOf(op: string, axes: Axes, options: ConvOptions, defaultStride: PerAxis = 1) {
  const { stride = defaultStride, padding = 0, dilation = 1 } = options;
  return {
    stride: perAxis(op, 'stride', stride, axes),
    padding: paddingOf(op, padding, axes),
    dilation: perAxis(op, 'dilation', dilation, axes),
  };
}

function conv<D extends DType>(
  axes: Axes,
  x: Tensor,
  weight: Tensor,
  third: Bias<ConvOptions>,
  last?: ConvOptions,
): Tensor<D> {
  const op = axes === 1 ? 'conv1d' : 'conv2d';
  const [[bias], options] = splitOptions(op, [third], last, CONV_KEYS);
  const { groups = 1 } = options;
  return native.conv(op, x, weight, bias, slideOf(op, axes, options), groups);
}

function convTranspose<D extends DType>(
  axes: Axes,
  x: Tensor,
  weight: Tensor,
  third: Bias<ConvTransposeOptions>,
  last?: ConvTransposeOptions,
): Tensor<D> {
  const op = axes === 1 ? 'convTranspose1d' : 'convTranspose2d';
  const [[bias], options] = splitOptions(op, [third], last, TRANSPOSED_KEYS);
  const { groups = 1, outputPadding = 0 } = options;
  const extra = perAxis(op, 'outputPadding', outputPadding, axes);
  return native.convTranspose(op, x, weight, bias, slideOf(op, axes, options), groups, extra);
}

function maxPool<D extends DType>(axes: Axes, x: Tensor, size: PerAxis, given?: MaxPoolOptions): Tensor<D> {
  const op = axes === 1 ? 'maxPool1d' : 'maxPool2d';
  const options = checkOptions(op, given, MAX_KEYS);
  const { ceilMode = false } = options;
  const sizes = perAxis(op, 'the size', size, axes);
  return native.maxPool(op, x, sizes, slideOf(op, axes, options, sizes), ceilMode);
}

function avgPool<D extends DType>(axes: Axes, x: Tensor, size: PerAxis, given?: AvgPoolOptions): Tensor<D> {
  const op = axes === 1 ? 'avgPool1d' : 'avgPool2d';
  const options = checkOptions(op, given, AVERAGE_KEYS);
  const { ceilMode = false, countIncludePad = true } = options;
  const sizes = perAxis(op, 'the size', size, axes);
  return native.averagePool(op, x, sizes, slideOf(op, axes, options, sizes), ceilMode, countIncludePad);
}

/**
 * Convolution, pooling and resizing, as PyTorch defines them. Channels come first, after a batch axis that may be left
 * out. Floats may mix and are read as stored, and the result has this tensor's dtype.
 */
class ImageMethods {
  /** Slides a `weight` of `[out, in / groups, size]` along `[batch?, in, length]`. */
  conv1d<D extends DType>(
    this: Tensor<D>,
    weight: Tensor,
    bias?: Tensor | null | ConvOptions,
    options?: ConvOptions,
  ): Tensor<Floating<D>> {
    return conv(1, this, weight, bias, options);
  }

  /** Slides a `weight` of `[out, in / groups, rows, columns]` over `[batch?, in, height, width]`. */
  conv2d<D extends DType>(
    this: Tensor<D>,
    weight: Tensor,
    bias?: Tensor | null | ConvOptions,
    options?: ConvOptions,
  ): Tensor<Floating<D>> {
    return conv(2, this, weight, bias, options);
  }

  /** The transpose of `conv1d`, where a stride lengthens. `weight` is `[in, out / groups, size]`. */
  convTranspose1d<D extends DType>(
    this: Tensor<D>,
    weight: Tensor,
    bias?: Tensor | null | ConvTransposeOptions,
    options?: ConvTransposeOptions,
  ): Tensor<Floating<D>> {
    return convTranspose(1, this, weight, bias, options);
  }

  /** The transpose of `conv2d`, where a stride enlarges. `weight` is `[in, out / groups, rows, columns]`. */
  convTranspose2d<D extends DType>(
    this: Tensor<D>,
    weight: Tensor,
    bias?: Tensor | null | ConvTransposeOptions,
    options?: ConvTransposeOptions,
  ): Tensor<Floating<D>> {
    return convTranspose(2, this, weight, bias, options);
  }

  /** The largest value of each window along `[batch?, channels, length]`. NaN wins, and integers keep their dtype. */
  maxPool1d<D extends DType>(this: Tensor<D>, size: PerAxis, options?: MaxPoolOptions): Tensor<D> {
    return maxPool(1, this, size, options);
  }

  /** The same over `[batch?, channels, height, width]`. */
  maxPool2d<D extends DType>(this: Tensor<D>, size: PerAxis, options?: MaxPoolOptions): Tensor<D> {
    return maxPool(2, this, size, options);
  }

  /** The mean of each window along `[batch?, channels, length]`. */
  avgPool1d<D extends DType>(this: Tensor<D>, size: PerAxis, options?: AvgPoolOptions): Tensor<Floating<D>> {
    return avgPool(1, this, size, options);
  }

  /** The same over `[batch?, channels, height, width]`. */
  avgPool2d<D extends DType>(this: Tensor<D>, size: PerAxis, options?: AvgPoolOptions): Tensor<Floating<D>> {
    return avgPool(2, this, size, options);
  }

  /**
   * Resamples the last two axes to `[height, width]`, as PyTorch's `interpolate` does. `uint8` stays `uint8`, and with
   * `'nearest'` every dtype stays.
   */
  resize<D extends DType, Mode extends ResizeMode = 'bilinear'>(
    this: Tensor<D>,
    size: readonly number[],
    options?: ResizeOptions<Mode>,
  ): Tensor<Mode extends 'nearest' ? D : D extends 'uint8' ? D : Floating<D>> {
    const op = 'resize';
    const {
      mode = 'bilinear',
      antialias = false,
      alignCorners = false,
    } = checkOptions(op, options, ['mode', 'antialias', 'alignCorners']);
    return native.resize(op, this, size, mode, antialias, alignCorners);
  }
}

addMethods(ImageMethods);
declare module '../tensor.js' {
  interface Tensor extends ImageMethods {}
}
