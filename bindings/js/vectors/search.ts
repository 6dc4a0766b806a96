// One search: the filter, the candidates, the ranking and its diversity, in that order.
import { checkCount, checkFraction, checkOptions, refuse } from '../core/checks.js';
import { fromBytes, searchTables, type Tensor, TensorError, zeros } from '../index.js';
import type { Center } from './center.js';
import { computing } from './computing.js';
import { diversify, poolSize } from './diversity.js';
import { checkId, isList, readVectors, requireFinite } from './inputs.js';
import type { Columns } from './layout.js';
import { checkThreshold, nearest, type Ranking, THRESHOLD_OPTIONS } from './nearest.js';
import { copyOfData, frozenEntry } from './records.js';
import type { Table } from './table.js';
import type { IndexSearchOptions, VectorEntry, VectorHit } from './types.js';

const op = 'search';

/** A flag for each row of the table. */
function applyFilter(table: Table, filter: unknown): Uint8Array {
  const flags = new Uint8Array(table.size);
  if (isList(filter)) {
    for (const id of filter) {
      const row = table.rowOf.get(checkId(op, id));
      if (row !== undefined) flags[row] = 1;
    }
    return flags;
  }
  if (typeof filter !== 'function') refuse(op, 'filter', 'a function, or a list or Set of ids', filter);
  const test = filter as (entry: VectorEntry<unknown>) => unknown;
  let row = 0;
  for (const { ids, data } of table.segments) {
    for (let offset = 0; offset < ids.length; offset++) {
      const held = data[offset];
      const answer = test(
        typeof held === 'string' ? (data[offset] = frozenEntry(op, ids[offset], held)) : held,
      );
      if (
        typeof answer === 'object' &&
        typeof (answer as Partial<PromiseLike<unknown>> | null)?.then === 'function'
      ) {
        throw new TensorError('ARGUMENT', `${op}: filter gave a promise, but must answer at once`);
      }
      flags[row++] = answer ? 1 : 0;
    }
  }
  return flags;
}

/** A mask of the `count` rows whose bits differ least from the query's. */
function screen(
  parts: readonly Columns[],
  size: number,
  bits: Tensor,
  count: number,
  mask: Tensor | undefined,
): Tensor {
  const tables = parts.map((part) => part.bits ?? part.vectors);
  const { indices } = searchTables(tables, bits, count, { metric: 'hamming', mask });
  return zeros([size], { dtype: 'bool' }).put(indices, true);
}

export function search<Data>(
  table: Table,
  center: Center,
  given: unknown,
  wanted: number,
  options: IndexSearchOptions<Data> | undefined,
): VectorHit<Data>[] {
  const { layout, size } = table;
  const checked = checkOptions(op, options, ['filter', ...THRESHOLD_OPTIONS, 'candidates', 'diversity']);
  const { filter, candidates = Infinity, diversity = 0 } = checked;
  const passes = checkThreshold(op, layout.metric, checked);
  const k = Math.min(wanted === Infinity ? wanted : checkCount(op, 'k', wanted), size);
  if (candidates !== Infinity && !(Number.isInteger(candidates) && candidates > 0)) {
    refuse(op, 'candidates', 'an integer of 1 or more', candidates);
  }
  checkFraction(op, 'diversity', diversity);
  const nameOf = (): string => 'the query';
  const read = readVectors(op, given, 1, layout.dimensions, nameOf);
  using query = computing(op, () => {
    const values = read(0, 1).to('float32');
    requireFinite(op, values, 'float32', nameOf);
    return values;
  });
  const flags = filter === undefined ? undefined : applyFilter(table, filter);
  if (k === 0) return [];

  const { rows, scores } = computing(op, () => {
    const parts = table.parts();
    let mask: Tensor | undefined = flags && fromBytes(flags, { dtype: 'bool' });
    if (candidates < size) mask = screen(parts, size, center.bitsOf(query), candidates, mask);
    let best!: Ranking;
    nearest(
      { layout, parts, mask, passes, k: diversity > 0 ? poolSize(k) : k },
      query,
      (_, found) => (best = found),
    );
    return diversity > 0 && best.rows.length > 0 ? diversify(table, best, k, diversity) : best;
  });
  return Array.from(rows, (row, index) => {
    const id = table.idAt(row);
    return { id, score: scores[index], data: copyOfData(op, id, table.dataAt(row)) as Data };
  });
}
