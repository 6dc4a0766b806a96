import { inspect } from 'node:util';
import * as ht from 'halftensor';

/** A fault in the library, as opposed to a `TensorError`, which is an answer. */
export class Finding extends Error {}

export function check(condition, describe) {
  if (!condition) throw new Finding(typeof describe === 'function' ? describe() : describe);
}

/** Gives `{ value }` or `{ error }`. A failure must be a `TensorError` and must take no memory. */
export function attempt(call) {
  const before = ht.memory().totalBytes;
  try {
    return { value: call() };
  } catch (error) {
    if (error instanceof Finding) throw error;
    check(error instanceof ht.TensorError, () => `threw ${error?.stack ?? error}`);
    check(ht.memory().totalBytes <= before, () => `kept memory after ${error}`);
    return { error };
  }
}

export function show(value) {
  if (Array.isArray(value) && value.some((item) => item instanceof ht.Tensor))
    return `[${value.map(show).join(', ')}]`;
  try {
    const layout = value instanceof ht.Tensor ? ` with strides [${value.strides}]` : '';
    return inspect(value, { breakLength: Infinity, maxArrayLength: 12 }).replace(/\s+/g, ' ') + layout;
  } catch {
    return '<unreadable>';
  }
}
