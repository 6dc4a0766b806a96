import { refuseSurplus } from '../core/arity.js';
import { checkFunction, tagOf } from '../core/checks.js';
import { TensorError } from '../core/errors.js';
import { lifetimeOf } from './handle.js';
import { isOverHeap, lendersOf } from './lending.js';
import { type Lifetime, enterScope } from './lifetime.js';

function refuseAsync(): never {
  throw new TensorError(
    'ARGUMENT',
    'scope: the function is asynchronous, so the scope would end at its first await; use `using` or dispose() there',
  );
}

/** @internal */
export function isAsync(fn: object): boolean {
  const tag = (fn as { [Symbol.toStringTag]?: unknown })[Symbol.toStringTag];
  return tag === 'AsyncFunction' || tag === 'AsyncGeneratorFunction';
}

function contentsOf(value: object): Iterable<unknown> {
  if (Array.isArray(value)) return value;
  const tag = tagOf(value);
  if (tag === 'Map' || tag === 'Set') return value as Iterable<unknown>;
  // A plain object of any realm has at most one prototype.
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null ? Object.values(value) : [];
}

/** Hands the members that `result` holds to the enclosing scope. */
function promote(result: object, members: Lifetime[], outer: Lifetime[] | undefined): void {
  // A Set's iterator also visits what is added on the way.
  const reached = new Set([result]);
  for (const value of reached) {
    if (members.length === 0) return;
    const lifetime = lifetimeOf(value);
    if (lifetime) {
      if (lifetime.belongsTo(members)) lifetime.moveTo(outer);
    } else if (isOverHeap(value)) {
      for (const lender of lendersOf(value, members)) lender.moveTo(outer);
    } else {
      for (const item of contentsOf(value)) if (typeof item === 'object' && item !== null) reached.add(item);
    }
  }
}

/** Goes on to the last member, even if ending one runs a user's function that throws. */
function endAll(members: Lifetime[]): void {
  const errors = [];
  while (members.length > 0) {
    try {
      const last = members[members.length - 1];
      if (last.release()) last.moveTo(undefined);
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}

/**
 * Runs `fn` and disposes the handles that it made, also when it throws.
 *
 * Those that it returns survive and pass to the enclosing scope, also from inside arrays, Maps, Sets and plain
 * objects. So does a tensor whose `view()` it returns. Handles made elsewhere never change owner, and those from
 * asynchronous calls join no scope. `fn` must be synchronous.
 */
export function scope<T>(fn: () => T): T {
  refuseSurplus('scope', arguments, 1);
  checkFunction('scope', 'the argument', fn);
  if (isAsync(fn)) refuseAsync();
  const members: Lifetime[] = [];
  const outer = enterScope(members);
  try {
    const result = fn();
    if (typeof result === 'object' && result !== null) {
      if (typeof (result as Partial<PromiseLike<unknown>>).then === 'function') refuseAsync();
      promote(result, members, outer);
    }
    return result;
  } finally {
    enterScope(outer);
    endAll(members);
  }
}
