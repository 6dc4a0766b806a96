// Checks what a caller wants stored beside the tensors: `metadata` and `properties`.
import { dtypeOfArray, type TypedArray } from '../core/arrays.js';
import { checkBoolean, checkList, checkOptions, isOptions, refuse, tagOf } from '../core/checks.js';
import { byteSize } from '../core/dtypes.js';
import { isEncodable, wellFormed } from './formats/gguf-text.js';
import { MAX_NESTING, VALUE_TYPES, type ValueType } from './formats/gguf-types.js';
import type { FileProperty, PropertyDType } from './properties.js';
import type { Task } from './task.js';
import { quote } from './text.js';
import type { SaveOptions } from './types.js';

export interface Annotations {
  readonly metadata: Readonly<Record<string, string>>;
  /** Arrays of numbers may be plain ones here. */
  readonly properties: ReadonlyMap<string, FileProperty>;
}

/** Files hold UTF-8, which has no form for half of a surrogate pair. */
export function checkText(what: string, text: unknown, task: Task): string {
  if (typeof text === 'string' && !/\p{Cs}/u.test(text)) return text;
  return refuse(task.op, what, 'a well-formed string', text);
}

function checkMetadata(metadata: unknown, task: Task): Record<string, string> {
  if (metadata === undefined) return {};
  if (!isOptions(metadata)) refuse(task.op, 'metadata', 'a plain object of strings', metadata);
  return Object.fromEntries(
    Object.entries(metadata).map(([key, value]) => [
      checkText('a metadata key', key, task),
      checkText(`the metadata ${quote(key)}`, value, task),
    ]),
  );
}

/** The type of a bare value. The numbers get those that llama.cpp wants of nearly every key. */
function impliedType(value: unknown): string | undefined {
  const dtype = dtypeOfArray(value);
  if (dtype) return `${dtype}[]`;
  const isArray = Array.isArray(value);
  const items: unknown[] = isArray ? value : [value];
  const sign = isArray || (value as number) < 0 ? '' : 'u';
  const types: Record<string, string> = {
    string: 'string',
    boolean: 'bool',
    bigint: `${sign}int64`,
    number: items.every(Number.isInteger) ? `${sign}int32` : 'float32',
  };
  const type = types[typeof items[0]];
  return type && (isArray ? `${type}[]` : type);
}

function checkNumber(op: string, what: string, type: PropertyDType, value: unknown): number | bigint {
  if (type === 'float32' || type === 'float64') {
    const overflows =
      type === 'float32' && Number.isFinite(value) && !Number.isFinite(Math.fround(value as number));
    return typeof value === 'number' && !overflows
      ? value
      : refuse(op, what, `a number that ${type} holds`, value);
  }
  const bits = 8 * byteSize(type);
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) {
    const exact = BigInt(value as number);
    const wrapped = type.startsWith('u') ? BigInt.asUintN(bits, exact) : BigInt.asIntN(bits, exact);
    if (wrapped === exact) return bits === 64 ? exact : Number(exact);
  }
  return refuse(op, what, `an integer that ${type} holds`, value);
}

function checkValue(op: string, what: string, type: ValueType, value: unknown, depth: number): unknown {
  if (type === 'bool') return checkBoolean(op, what, value);
  if (type === 'string') {
    return typeof value === 'string' && isEncodable(value)
      ? value
      : refuse(op, what, 'a well-formed string', value);
  }
  if (type !== 'array') return checkNumber(op, what, type, value);
  const inner = depth < MAX_NESTING ? checkProperty(op, what, value, depth + 1) : undefined;
  return inner?.type.endsWith('[]') ? inner : refuse(op, what, `arrays, at most ${MAX_NESTING} deep`, value);
}

function checkProperty(op: string, what: string, given: unknown, depth = 1): FileProperty {
  const { type, value } = isOptions(given)
    ? checkOptions(`${op}: ${what}`, given as { type: unknown; value: unknown }, ['type', 'value'])
    : { type: impliedType(given), value: given };
  if (type === undefined) refuse(op, what, '{ type, value }, or a value that shows its type', given);
  const itemType = VALUE_TYPES.find((name) => type === `${name}[]` || (type === name && name !== 'array'));
  if (!itemType)
    return refuse(op, `the type of ${what}`, `one of GGUF's, such as 'uint32' or 'string[]'`, type);

  const checkItem = (item: unknown): unknown => checkValue(op, what, itemType, item, depth);
  if (type === itemType) return { type, value: checkItem(value) } as FileProperty;
  const dtype = dtypeOfArray(value);
  if (dtype === itemType) return { type, value } as FileProperty;
  const items = dtype ? Array.from(value as TypedArray, checkItem) : checkList(op, what, value, checkItem);
  return { type, value: items as unknown } as FileProperty;
}

function checkProperties(given: unknown, task: Task): Map<string, FileProperty> {
  const properties = new Map<string, FileProperty>();
  if (given === undefined) return properties;
  const isMap = tagOf(given) === 'Map';
  if (!isMap && !isOptions(given)) refuse(task.op, 'properties', 'a Map or a plain object', given);
  for (const [name, value] of isMap
    ? [...(given as Map<unknown, unknown>)]
    : Object.entries(given as object)) {
    const key = checkText("a property's key", name, task);
    properties.set(key, checkProperty(task.op, `the property ${quote(key)}`, value));
  }
  return properties;
}

export function checkAnnotations(options: SaveOptions | undefined, task: Task): Annotations {
  return {
    metadata: checkMetadata(options?.metadata, task),
    properties: checkProperties(options?.properties, task),
  };
}

/** For GGUF, where the metadata is the properties that are strings. */
export function asProperties({ metadata, properties }: Annotations, task: Task): Map<string, FileProperty> {
  const all = new Map(properties);
  for (const [key, value] of Object.entries(metadata)) {
    const twin = all.get(key);
    if (!twin) all.set(key, { type: 'string', value });
    else if (twin.type !== 'string' || wellFormed(twin.value) !== value) {
      throw task.error('ARGUMENT', `${quote(key)} has one value in metadata and another in properties`);
    }
  }
  return all;
}
