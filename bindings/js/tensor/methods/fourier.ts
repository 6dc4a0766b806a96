import { checkOptions } from '../../core/checks.js';
import type { DType } from '../../core/dtypes.js';
import * as native from '../native.generated.js';
import type { Statistic } from '../result-types.js';
import { type Tensor, addMethods } from '../tensor.js';

/** Options of `fft`, `ifft`, `rfft` and `irfft`. */
export interface FourierOptions {
  /** The length of the signal. The input is cut or padded with zeros to fit it. */
  n?: number;
  /** The axis to transform, not counting that of a complex number's two parts. The default is -1. */
  axis?: number;
}

/** Options of `stft`. */
export interface StftOptions {
  /** The distance between frames. The default is a quarter of their size. */
  hop?: number;
  /** A vector that multiplies each frame, such as `hannWindow(size)`. A shorter one is centred between zeros. */
  window?: Tensor | null;
  /** Reflects half a frame at each end, so that frame `i` is centred on position `i * hop`. The default is true. */
  center?: boolean;
}

function transform<D extends DType>(
  op: 'fft' | 'ifft' | 'rfft' | 'irfft',
  x: Tensor,
  options: FourierOptions | undefined,
): Tensor<D> {
  const { n, axis = -1 } = checkOptions(op, options, ['n', 'axis']);
  return native.fourier(op, x, op, n, axis);
}

/**
 * Fourier transforms of any length, as NumPy defines them. A complex number is a last axis of 2: its real and imaginary
 * parts. Results are `float64` for `float64`, and otherwise `float32`.
 */
class FourierMethods {
  /** The discrete Fourier transform of complex numbers. */
  fft<D extends DType>(this: Tensor<D>, options?: FourierOptions): Tensor<Statistic<D>> {
    return transform('fft', this, options);
  }

  /** The inverse of `fft`, which divides by `n`. */
  ifft<D extends DType>(this: Tensor<D>, options?: FourierOptions): Tensor<Statistic<D>> {
    return transform('ifft', this, options);
  }

  /** The transform of `n` real values, as its first `floor(n / 2) + 1` complex numbers. The rest mirror them. */
  rfft<D extends DType>(this: Tensor<D>, options?: FourierOptions): Tensor<Statistic<D>> {
    return transform('rfft', this, options);
  }

  /** The inverse of `rfft`. From `m` complex numbers it gives `2 * (m - 1)` real values, unless `n` says otherwise. */
  irfft<D extends DType>(this: Tensor<D>, options?: FourierOptions): Tensor<Statistic<D>> {
    return transform('irfft', this, options);
  }

  /** The `rfft` of each frame of `size` values along the last axis, as `[..., frequencies, frames, 2]`. It is PyTorch's. */
  stft<D extends DType>(this: Tensor<D>, size: number, options?: StftOptions): Tensor<Statistic<D>> {
    const op = 'stft';
    const { hop, window, center = true } = checkOptions(op, options, ['hop', 'window', 'center']);
    return native.stft(op, this, size, hop, window, center);
  }
}

addMethods(FourierMethods);
declare module '../tensor.js' {
  interface Tensor extends FourierMethods {}
}
