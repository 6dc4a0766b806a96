// A row's data. It is held as a line of JSON, which is quick to store and to load, and gives each reader a copy.
import { describe, tagOf } from '../core/checks.js';
import { TensorError } from '../index.js';
import { reasonOf } from '../io/text.js';
import type { VectorEntry, VectorId } from './types.js';

/** `[data]` as JSON, or `[]` for none. Once a filter has needed it, the frozen entry takes its place. */
export type RowData = string | VectorEntry<unknown>;

const NO_DATA = '[]';

/** Whether JSON gives the value back as it is. */
function survives(value: unknown): boolean {
  if (typeof value === 'number') return Number.isFinite(value);
  if (typeof value !== 'object') return typeof value === 'string' || typeof value === 'boolean';
  if (value === null || Array.isArray(value)) return true;
  // A plain object of any realm has at most one prototype.
  const prototype: unknown = Object.getPrototypeOf(value);
  return tagOf(value) === 'Object' && (prototype === null || Object.getPrototypeOf(prototype) === null);
}

/** It looks at the holder's own value, since the one that it is handed has been through `toJSON`. */
function refuseLosses(this: Record<string, unknown>, key: string): unknown {
  const value = this[key];
  // A property that is left out still reads as undefined.
  if (survives(value) || (value === undefined && !Array.isArray(this))) return value;
  const kind = tagOf(value) === 'Object' ? 'an instance of a class' : describe(value);
  throw new Error(Array.isArray(this) ? `it holds ${kind}` : `its ${describe(key)} is ${kind}`);
}

export function checkData(op: string, id: VectorId, data: unknown): string {
  try {
    return data === undefined ? NO_DATA : JSON.stringify([data], refuseLosses);
  } catch (cause) {
    const reason = reasonOf(cause).replace(/\\u000a.*/, '');
    throw new TensorError('ARGUMENT', `${op}: the data of ${describe(id)} is not JSON: ${reason}`, { cause });
  }
}

export function lineOf(held: RowData): string {
  if (typeof held === 'string') return held;
  return held.data === undefined ? NO_DATA : JSON.stringify([held.data]);
}

/** Opening parses no data, so a line that some other program wrote wrongly shows only here. */
export function copyOfData(op: string, id: VectorId, held: RowData): unknown {
  try {
    return held === NO_DATA ? undefined : (JSON.parse(lineOf(held)) as unknown[])[0];
  } catch (cause) {
    throw new TensorError('FORMAT', `${op}: the stored data of ${describe(id)} is damaged`, { cause });
  }
}

export function frozenEntry(op: string, id: VectorId, line: string): VectorEntry<unknown> {
  const entry = { id, data: copyOfData(op, id, line) };
  const waiting: object[] = [entry];
  for (const value of waiting) {
    for (const item of Object.values(Object.freeze(value)))
      if (typeof item === 'object' && item) waiting.push(item);
  }
  return entry;
}
