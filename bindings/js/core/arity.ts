// An argument that a call would ignore is a mistake, such as an axis or an option that it lacks.
import { describe } from './checks.js';
import { TensorError } from './errors.js';

/** Lets `undefined` pass, and what `array.map(fn)` and its like add to each item. */
export function refuseSurplus(op: string, given: ArrayLike<unknown>, most: number): void {
  if (given.length <= most) return;
  const all = Array.from(given);
  const [item, index, list] = all;
  if (typeof index === 'number' && Array.isArray(list) && index in list && Object.is(list[index], item))
    return;
  const surplus = all.slice(most).find((value) => value !== undefined);
  if (surplus === undefined) return;
  const limit = most === 0 ? 'no arguments' : `at most ${most} argument${most === 1 ? '' : 's'}`;
  throw new TensorError('ARGUMENT', `${op}: takes ${limit}, but also got ${describe(surplus)}`);
}

/**
 * How many arguments methods take, for those whose `length` does not tell: it leaves out a rest parameter, and
 * all from the first that has a default.
 */
export type Arities = Readonly<Record<string, number>>;

/** Makes the own methods of an object or a class refuse surplus arguments. */
export function limitArguments(owner: object, arities: Arities = {}): void {
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
    if (typeof value !== 'function' || name === 'constructor') continue;
    const method = value as (...given: unknown[]) => unknown;
    const most = Object.hasOwn(arities, name) ? arities[name] : method.length;
    if (most === Infinity) continue;
    // As a member of a literal, it has the method's name in stack traces.
    const { [name]: limited } = {
      [name](this: unknown, ...given: unknown[]) {
        if (given.length > most) refuseSurplus(name, given, most);
        return method.apply(this, given);
      },
    };
    Object.defineProperty(owner, name, { value: limited });
  }
}
