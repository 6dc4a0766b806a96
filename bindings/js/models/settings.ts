// A model's JSON files, read so that a wrong value names its file and key.
import { describe, isOptions } from '../core/checks.js';
import { type FileProperty, TensorError } from '../index.js';
import { printable } from '../io/text.js';
import type { ModelFolder } from './sources/folder.js';

/** The values of one JSON object. `null` counts as absent, as it does in transformers. */
export class Settings {
  /** @param place Such as `config.json of my-model`. */
  constructor(
    readonly op: string,
    readonly place: string,
    readonly values: Readonly<Record<string, unknown>>,
  ) {}

  get(key: string): unknown {
    return Object.hasOwn(this.values, key) ? (this.values[key] ?? undefined) : undefined;
  }

  has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  /** An integer of 1 or more. */
  size(key: string, otherwise?: number): number {
    const isSize = (value: unknown) => Number.isSafeInteger(value) && (value as number) > 0;
    return this.#checked(key, otherwise, 'an integer of 1 or more', isSize);
  }

  /** A finite number of 0 or more. */
  number(key: string, otherwise?: number): number {
    const isNumber = (value: unknown) => Number.isFinite(value) && (value as number) >= 0;
    return this.#checked(key, otherwise, 'a number of 0 or more', isNumber);
  }

  flag(key: string, otherwise: boolean): boolean {
    return this.#checked(key, otherwise, 'true or false', (value) => typeof value === 'boolean');
  }

  text(key: string, otherwise?: string): string {
    return this.#checked(key, otherwise, 'a string', (value) => typeof value === 'string');
  }

  list(key: string): readonly unknown[] {
    return this.#checked(key, [], 'a list', Array.isArray);
  }

  /** The object under a key, which is empty if there is none. */
  section(key: string): Settings {
    return new Settings(this.op, `${key} in ${this.place}`, this.#checked(key, {}, 'an object', isOptions));
  }

  /** What `choices` has for the string under a key. */
  choice<T>(key: string, choices: Readonly<Record<string, T>>, otherwise?: string): T {
    const name = this.text(key, otherwise);
    if (Object.hasOwn(choices, name)) return choices[name];
    throw this.unsupported(key, `the choices are ${Object.keys(choices).join(', ')}`);
  }

  /** Refuses a variant that would run, but give other numbers than it should. */
  require(expected: Readonly<Record<string, string | number | boolean>>): void {
    for (const [key, value] of Object.entries(expected)) {
      if ((this.get(key) ?? value) !== value) throw this.unsupported(key, `it must be ${describe(value)}`);
    }
  }

  /** The error for a setting that is valid, and that we lack. */
  unsupported(key: string, advice?: string): TensorError {
    const value = this.get(key);
    const setting = isOptions(value) ? key : `${key} ${describe(value)}`;
    return this.error('ARGUMENT', `has ${setting}, which is not supported${advice ? `; ${advice}` : ''}`);
  }

  error(code: 'ARGUMENT' | 'FORMAT', text: string): TensorError {
    return new TensorError(code, `${this.op}: ${this.place} ${text}`);
  }

  #checked<T>(key: string, otherwise: T | undefined, needs: string, isValid: (value: unknown) => boolean): T {
    const value = this.get(key) ?? otherwise;
    if (value === undefined) throw this.error('FORMAT', `has no ${key}`);
    if (isValid(value)) return value as T;
    throw this.error('FORMAT', `has ${key} ${describe(value)}, which must be ${needs}`);
  }
}

/** A GGUF's properties, with its 64-bit integers as numbers. */
export function ggufSettings(
  op: string,
  label: string,
  properties: ReadonlyMap<string, FileProperty>,
): Settings {
  const values = Array.from(properties, ([key, { value }]) => [
    key,
    typeof value === 'bigint' ? Number(value) : value,
  ]);
  return new Settings(op, label, Object.fromEntries(values));
}

/** Python writes these bare. As a string, NaN is refused by any setting that we use. */
const PYTHON_NUMBERS: Readonly<Record<string, string>> = { Infinity: '1e308', NaN: '"NaN"' };

function parsePythonJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // Only now, since a tokenizer's file is large.
    return JSON.parse(
      text.replace(/"(?:[^"\\]|\\.)*"|Infinity|NaN/g, (found) => PYTHON_NUMBERS[found] ?? found),
    );
  }
}

/** A JSON file's value, or nothing if there is no such file. */
export async function readJson(op: string, folder: ModelFolder, path: string): Promise<unknown> {
  const text = await folder.text(path);
  try {
    return text === undefined ? undefined : parsePythonJson(text);
  } catch (cause) {
    const problem = `is not valid JSON: ${printable((cause as Error).message)}`;
    throw new TensorError('FORMAT', `${op}: ${path} of ${folder.label} ${problem}`, { cause });
  }
}

/** The object in a JSON file, or nothing if there is no such file. */
export async function findSettings(
  op: string,
  folder: ModelFolder,
  path: string,
): Promise<Settings | undefined> {
  const values = await readJson(op, folder, path);
  if (values === undefined) return undefined;
  const settings = new Settings(op, `${path} of ${folder.label}`, values as Record<string, unknown>);
  if (!isOptions(values)) throw settings.error('FORMAT', `must hold an object, not ${describe(values)}`);
  return settings;
}

/** The same, with no values in place of a missing file. */
export async function readSettings(op: string, folder: ModelFolder, path: string): Promise<Settings> {
  return (await findSettings(op, folder, path)) ?? new Settings(op, `${path} of ${folder.label}`, {});
}
