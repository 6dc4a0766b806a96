import type { QuantizeFormat } from '../../core/blocks.generated.js';
import { checkChoice, checkOptions } from '../../core/checks.js';
import type { DType } from '../../core/dtypes.js';
import { QUANTIZE_FORMATS } from '../blocks.js';
import * as native from '../native.generated.js';
import { type QuantizedTensor, adoptQuantized } from '../quantized.js';
import { type Tensor, addMethods } from '../tensor.js';

/** Options of `to`. */
export interface ConvertOptions {
  /** Overflow, and infinity itself, give the largest finite value. Integers stop at their limits, and do not wrap. */
  saturate?: boolean;
  /** `'truncate'` rounds toward zero, as TensorFlow Java does, and is for `bfloat16` alone. */
  rounding?: 'nearest' | 'truncate';
}

/** Changing the dtype or the layout. */
class ConvertMethods {
  /**
   * A row-major copy in a dtype. Floats round once, to nearest even. A float truncates and saturates into an
   * integer, with NaN as 0; integers wrap.
   */
  to<D extends DType>(this: Tensor, dtype: D, options?: ConvertOptions): Tensor<D> {
    const op = 'to';
    const { saturate = false, rounding = 'nearest' } = checkOptions(op, options, ['saturate', 'rounding']);
    const truncate = checkChoice(op, 'rounding', rounding, ['nearest', 'truncate']) === 1;
    return native.convert(op, this, dtype, saturate, truncate);
  }

  /**
   * The values in blocks along the last axis, whose size must be a multiple of 32, or of 256 for `'q4_k'` and
   * `'q6_k'`. `'q8_0'` and `'q4_0'` give the bytes that ggml gives. NaN and infinity are refused.
   */
  quantize(this: Tensor, format: QuantizeFormat): QuantizedTensor {
    const op = 'quantize';
    checkChoice(op, 'the format', format, QUANTIZE_FORMATS);
    return adoptQuantized(native.quantize(op, this, format), format, this.shape);
  }

  /** A row-major copy. */
  clone<D extends DType>(this: Tensor<D>): Tensor<D> {
    return native.clone('clone', this);
  }

  /** A view if the elements already lie in row-major order, and else a copy. */
  contiguous<D extends DType>(this: Tensor<D>): Tensor<D> {
    return native.contiguous('contiguous', this);
  }

  /** A view of the same bits as another dtype. Between element sizes, the last axis is rescaled. */
  bitcast<D extends DType>(this: Tensor, dtype: D): Tensor<D> {
    return native.bitcast('bitcast', this, dtype);
  }
}

addMethods(ConvertMethods);
declare module '../tensor.js' {
  interface Tensor extends ConvertMethods {}
}
