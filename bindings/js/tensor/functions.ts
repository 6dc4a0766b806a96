// Operations that have no main operand.
import { checkBoolean, checkFinite, checkInteger, checkList, checkOptions, refuse } from '../core/checks.js';
import type { DType, Scalar } from '../core/dtypes.js';
import { checked } from '../core/exchange.js';
import { core } from '../core/native.js';
import { type Tensor, adopt, isTensor, nativeOf, optionalNative, passOperand } from './tensor.js';
import type { Floating } from './types.js';

function join<D extends DType>(
  op: 'concat' | 'stack',
  tensors: readonly Tensor<D>[],
  axis: number,
): Tensor<D> {
  const module = core(op);
  checkInteger(op, 'the axis', axis);
  const parts = checkList(op, 'the parts', tensors, (part) =>
    isTensor(part) ? part : refuse(op, 'each part', 'a tensor', part),
  );
  if (parts.length === 0) refuse(op, 'the parts', 'at least one tensor', parts);
  parts.forEach((part, position) => checked(op, module.addPart(nativeOf(op, part, 'a part'), position)));
  return adopt(op, module[op](axis));
}

/** Joins tensors along an axis that they have. Their dtypes are promoted. */
export function concat<D extends DType>(tensors: readonly Tensor<D>[], axis = 0): Tensor<D> {
  return join('concat', tensors, axis);
}

/** Joins tensors of one shape along a new axis. Their dtypes are promoted. */
export function stack<D extends DType>(tensors: readonly Tensor<D>[], axis = 0): Tensor<D> {
  return join('stack', tensors, axis);
}

/** `a` where the condition holds, and `b` elsewhere. All three broadcast. */
export function where(condition: Tensor, a: Tensor | Scalar, b: Tensor | Scalar): Tensor {
  const op = 'where';
  core(op);
  return adopt(
    op,
    nativeOf(op, condition, 'the condition').where(passOperand(op, a, 'a'), passOperand(op, b, 'b', 1)),
  );
}

/** Options of `attention`. */
export interface AttentionOptions {
  /** `bool`, true where a query attends to a key. It broadcasts to `[batch, heads, queries, keys]`. */
  mask?: Tensor | null;
  /** A float that is added to the scores. It broadcasts as the mask does. */
  bias?: Tensor | null;
  /** Hides later keys. The last query is aligned with the last key. */
  causal?: boolean;
  /** Multiplies the dot products. The default is `1 / sqrt(size)`. */
  scale?: number;
}

/**
 * Scaled dot-product attention on `[batch, heads, length, size]`, in scratch memory linear in the length.
 * Keys and values are read in place, and may have fewer heads than the queries. A fully masked row gives 0.
 */
export function attention<D extends DType>(
  q: Tensor<D>,
  k: Tensor,
  v: Tensor,
  options?: AttentionOptions,
): Tensor<Floating<D>> {
  const op = 'attention';
  core(op);
  const {
    mask,
    bias,
    causal = false,
    scale,
  } = checkOptions(op, options, ['mask', 'bias', 'causal', 'scale']);
  const result = nativeOf(op, q, 'q').attention(
    nativeOf(op, k, 'k'),
    nativeOf(op, v, 'v'),
    optionalNative(op, mask, 'the mask'),
    optionalNative(op, bias, 'the bias'),
    checkBoolean(op, 'causal', causal),
    scale === undefined ? NaN : checkFinite(op, 'scale', scale),
  );
  return adopt(op, result);
}
