// Operations that have no main operand.
import { refuseSurplus } from '../core/arity.js';
import { checkChoice, checkOptions, splitOptions } from '../core/checks.js';
import type { DType, Scalar } from '../core/dtypes.js';
import { core } from '../core/module.js';
import { scope } from '../lifetime/scope.js';
import { asMask, asOperand, beside, borrowing } from './array-arguments.js';
import * as native from './native.generated.js';
import type { DTypeOf, Floating, Joined, Selected } from './result-types.js';
import { several } from './results.js';
import { searchWith } from './search.js';
import type { Tensor } from './tensor.js';
import { copyAs } from './transfer.js';
import type { Ranked, SearchOptions, Several, TensorLike } from './types.js';

/** Joins tensors along an axis that they have. Their dtypes are promoted. */
export function concat<D extends DType>(tensors: readonly Tensor<D>[], axis = 0): Tensor<Joined<D>> {
  refuseSurplus('concat', arguments, 2);
  return native.concat('concat', tensors, axis);
}

/** Joins tensors of one shape along a new axis. Their dtypes are promoted. */
export function stack<D extends DType>(tensors: readonly Tensor<D>[], axis = 0): Tensor<Joined<D>> {
  refuseSurplus('stack', arguments, 2);
  return native.stack('stack', tensors, axis);
}

/** `a` where the condition holds, and `b` elsewhere. All three broadcast. */
export function where<A extends TensorLike | Scalar, B extends TensorLike | Scalar>(
  condition: TensorLike,
  a: A,
  b: B,
): Tensor<Selected<A, B>> {
  const op = 'where';
  refuseSurplus(op, arguments, 3);
  core(op);
  return borrowing([condition, a, b], () =>
    native.where(op, beside(op, undefined, condition), asOperand(op, b, a), asOperand(op, a, b)),
  );
}

/** The option of `meshgrid`. */
export interface MeshgridOptions {
  /** With `'ij'`, vector i runs along axis i. With `'xy'`, the default, the first two swap, as x and y do in a picture. */
  indexing?: 'xy' | 'ij';
}

/** A tensor for each of some vectors. */
export type Grids<Vectors extends readonly TensorLike[]> = Several<{
  -readonly [I in keyof Vectors]: Tensor<DTypeOf<Vectors[I]>>;
}>;

/** Each vector, repeated over the grid that they all span. */
export function meshgrid<Vectors extends readonly TensorLike[]>(...vectors: Vectors): Grids<Vectors>;
export function meshgrid<Vectors extends readonly TensorLike[]>(
  ...vectorsAndOptions: [...Vectors, MeshgridOptions]
): Grids<Vectors>;
export function meshgrid(...given: unknown[]): Several<Tensor[]> {
  const op = 'meshgrid';
  core(op);
  const [listed, { indexing = 'xy' }] = splitOptions<unknown, MeshgridOptions>(op, given, undefined, [
    'indexing',
  ]);
  const swaps = checkChoice(op, 'indexing', indexing, ['ij', 'xy']) === 1 && listed.length > 1;
  const axisOf = (i: number) => (swaps && i < 2 ? 1 - i : i);
  return scope(() => {
    const vectors = listed.map((vector) =>
      native.flatten(op, beside(op, undefined, vector as TensorLike), 0, -1),
    );
    const shape = vectors.map((_, axis) => vectors[axisOf(axis)].size);
    const grids = vectors.map((vector, i) => {
      const upright = native.reshape(
        op,
        vector,
        shape.map((size, axis) => (axis === axisOf(i) ? size : 1)),
      );
      return copyAs(op, native.broadcastTo(op, upright, shape), vector.dtype);
    });
    return several(grids);
  });
}

/** Options of `searchTables`. Its `mask` has an entry for each row of all the tables. */
export interface SearchTablesOptions extends SearchOptions {
  /** For each table, `float32` of `[n]`. A row then stands for its values times its scale, rounded to `float32`. */
  scales?: readonly Tensor[];
  /** The tables hold bits, as `packBits` gives them, which stand for 1 if set and -1 if not. Queries are not packed. */
  signs?: boolean;
}

/**
 * What `concat(tables).search(queries, k)` gives, with nothing copied. The tables have one dtype, and their rows are
 * numbered one after another.
 */
export function searchTables(
  tables: readonly Tensor[],
  queries: TensorLike,
  k: number,
  options?: SearchTablesOptions,
): Several<Ranked<'float32'>> {
  const op = 'searchTables';
  refuseSurplus(op, arguments, 4);
  core(op);
  const {
    scales,
    signs = false,
    ...common
  } = checkOptions(op, options, ['metric', 'mask', 'scales', 'signs']);
  const isScaled = scales !== undefined;
  return searchWith(op, tables?.[0], queries, common, (tensor, metric, mask) =>
    native.searchTables(op, tables, tensor, k, metric, mask, isScaled, isScaled ? scales : [], signs),
  );
}

/** Options of `attention`. */
export interface AttentionOptions {
  /** `bool`, true where a query attends to a key. It broadcasts to `[batch, heads, queries, keys]`. */
  mask?: TensorLike | null;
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
  refuseSurplus(op, arguments, 4);
  core(op);
  const {
    mask,
    bias,
    causal = false,
    scale,
  } = checkOptions(op, options, ['mask', 'bias', 'causal', 'scale']);
  return borrowing([mask], () => native.attention(op, q, k, v, asMask(op, mask), bias, causal, scale));
}
