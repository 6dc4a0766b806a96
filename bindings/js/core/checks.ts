// Checks of arguments' JavaScript types. The core checks their values against shapes and dtypes.
import { TensorError } from './errors.js';

const LONGEST_TEXT = 60;
const MOST_ITEMS = 8;

/** The name of a built-in object's type. Unlike `instanceof`, it holds for objects of another realm. */
export function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

/** A short account of any value, for a message. */
export function describe(value: unknown, depth = 0): string {
  if (typeof value === 'string') {
    return JSON.stringify(value.length > LONGEST_TEXT ? `${value.slice(0, LONGEST_TEXT)}…` : value);
  }
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) {
    if (depth > 1) return '[…]';
    const shown = Array.from(value.slice(0, MOST_ITEMS), (item) => describe(item, depth + 1));
    return `[${shown}${value.length > MOST_ITEMS ? ',…' : ''}]`;
  }
  const tag = tagOf(value);
  return `${/^[AEIO]/.test(tag) ? 'an' : 'a'} ${tag === 'Object' ? 'object' : tag}`;
}

export function refuse(op: string, name: string, needs: string, value: unknown): never {
  throw new TensorError('ARGUMENT', `${op}: ${name} must be ${needs}, got ${describe(value)}`);
}

export function isOptions(value: unknown): value is object {
  return typeof value === 'object' && tagOf(value) === 'Object';
}

const NO_OPTIONS = Object.freeze({});

/** Gives the options, or an empty object in place of none. */
export function checkOptions<T extends object>(
  op: string,
  options: T | undefined,
  keys: readonly string[],
): Partial<T> {
  if (options === undefined) return NO_OPTIONS;
  if (!isOptions(options)) refuse(op, 'options', 'an object', options);
  for (const key of Object.keys(options)) {
    if (keys.includes(key)) continue;
    throw new TensorError('ARGUMENT', `${op}: unknown option ${describe(key)}; it takes ${keys.join(', ')}`);
  }
  return options;
}

/**
 * Options come last, and may stand where the optional arguments before them would.
 * Gives those arguments, with `undefined` for each one left out, and the checked options.
 */
export function splitOptions<Argument, T extends object>(
  op: string,
  optional: (Argument | NoInfer<T> | undefined)[],
  options: T | undefined,
  keys: readonly string[],
): [Exclude<Argument | undefined, T>[], Partial<T>] {
  type Arguments = Exclude<Argument | undefined, T>[];
  const last = options === undefined ? optional.findLastIndex((value) => value !== undefined) : -1;
  if (last < 0 || !isOptions(optional[last])) return [optional as Arguments, checkOptions(op, options, keys)];
  return [optional.slice(0, last) as Arguments, checkOptions(op, optional[last] as T, keys)];
}

export function checkInteger(op: string, name: string, value: unknown): number {
  return Number.isInteger(value) ? (value as number) : refuse(op, name, 'an integer', value);
}

export function checkCount(op: string, name: string, value: unknown): number {
  const isCount = Number.isInteger(value) && (value as number) >= 0;
  return isCount ? (value as number) : refuse(op, name, 'an integer of 0 or more', value);
}

export function checkFinite(op: string, name: string, value: unknown, least = -Infinity): number {
  if (Number.isFinite(value) && (value as number) >= least) return value as number;
  return refuse(
    op,
    name,
    least > -Infinity ? `a finite number of ${least} or more` : 'a finite number',
    value,
  );
}

export function checkFraction(op: string, name: string, value: unknown): number {
  const isFraction = typeof value === 'number' && value >= 0 && value <= 1;
  return isFraction ? value : refuse(op, name, 'a number from 0 to 1', value);
}

/** Gives a random seed in place of none. */
export function checkSeed(op: string, seed: unknown = Math.floor(Math.random() * 2 ** 53)): number {
  const isSeed = Number.isSafeInteger(seed) && (seed as number) >= 0;
  return isSeed ? (seed as number) : refuse(op, 'seed', 'an integer from 0 to 2^53 - 1', seed);
}

export function checkBoolean(op: string, name: string, value: unknown): boolean {
  return typeof value === 'boolean' ? value : refuse(op, name, 'true or false', value);
}

/** Gives the position of the value among the choices. */
export function checkChoice(op: string, name: string, value: unknown, choices: readonly string[]): number {
  const position = choices.indexOf(value as string);
  return position >= 0 ? position : refuse(op, name, `one of ${describe(choices)}`, value);
}

export function checkFunction<T>(op: string, name: string, value: T): T {
  return typeof value === 'function' ? value : refuse(op, name, 'a function', value);
}

/** A checked copy, which no getter can change afterwards. It ends at the first hole, however long the array. */
export function checkList<T>(op: string, name: string, value: unknown, checkItem: (item: unknown) => T): T[] {
  if (!Array.isArray(value)) refuse(op, name, 'an array', value);
  const items = [];
  for (let i = 0; i < value.length; i++) items.push(checkItem(value[i]));
  return items;
}

/** `checkList` spelt out, since its callback would be a tenth of the time of a small call. */
export function checkIntegers(op: string, name: string, value: unknown): number[] {
  if (!Array.isArray(value)) refuse(op, name, 'an array', value);
  const items: number[] = [];
  for (let i = 0; i < value.length; i++) {
    const item: unknown = value[i];
    items.push(Number.isInteger(item) ? (item as number) : refuse(op, name, 'integers', value));
  }
  return items;
}

/** A count of bytes, as a number or as text such as `512m`, whose units are powers of 1024. */
export function parseByteSize(op: string, value: unknown): number {
  const match =
    typeof value === 'string' ? /^(\d+(?:\.\d+)?)\s*(?:([kmgt])(?:i?b)?|b)?$/i.exec(value.trim()) : null;
  const power = match?.[2] ? 'kmgt'.indexOf(match[2].toLowerCase()) + 1 : 0;
  const scaled = match && Number(match[1]) * 1024 ** power;
  const bytes = scaled === null ? value : power > 0 ? Math.floor(scaled) : scaled;
  if (Number.isSafeInteger(bytes) && (bytes as number) >= 0) return bytes as number;
  return refuse(op, 'a size', `a whole number of bytes, or text such as '512m'`, value);
}
