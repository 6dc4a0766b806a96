import * as ht from 'halftensor';

export const isMethod = (name) => !(name.split('.')[0] in ht);

/** Calls a function, a member of `linalg`, or a method of the first argument. */
export function invoke(name, args) {
  if (isMethod(name)) return args[0][name](...args.slice(1));
  const [owner, member] = name.split('.');
  return member ? ht[owner][member](...args) : ht[name](...args);
}
