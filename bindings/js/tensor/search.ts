// What the searches of tensors, of blocks and of several tables share.
import { asMask, beside, borrowing } from './array-arguments.js';
import { several } from './results.js';
import { type Tensor, isTensor } from './tensor.js';
import type { Metric, Ranked, SearchOptions, Several, TensorLike } from './types.js';

type Search = (queries: Tensor, metric: Metric, mask: Tensor | null | undefined) => object;

/** Plain numbers are a query of `float32`, unless the rows are `float64` or packed bits. */
export function searchWith(
  op: string,
  rows: unknown,
  queries: TensorLike,
  { metric = 'dot', mask }: SearchOptions,
  search: Search,
): Several<Ranked<'float32'>> {
  const model = metric === 'hamming' || (isTensor(rows) && rows.dtype === 'float64') ? rows : undefined;
  return several(
    borrowing([queries, mask], () =>
      search(beside(op, model, queries), metric, asMask(op, mask)),
    ) as Ranked<'float32'>,
  );
}
