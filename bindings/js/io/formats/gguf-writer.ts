// Writes GGUF version 3, little-endian: the bytes that the gguf package gives.
import { bytesOf, STORAGE_ARRAYS, type TypedArray } from '../../core/arrays.js';
import type { FileProperty } from '../properties.js';
import type { Task } from '../task.js';
import { quote } from '../text.js';
import type { Encoded, OutgoingTensor } from './container.js';
import { encodeText } from './gguf-text.js';
import {
  ALIGNMENT_KEY,
  DEFAULT_ALIGNMENT,
  GGUF_SIGNATURE,
  HeaderTally,
  MAX_KEY_BYTES,
  tensorCodeOf,
  VALUE_TYPES,
  type ValueType,
} from './gguf-types.js';
import { alignUp } from './layout.js';

const VERSION = 3;
/** ggml opens no file with a tensor beyond these. */
const MAX_NAME_BYTES = 63;
const MAX_AXES = 4;
const MAX_ALIGNMENT = 2 ** 20;

class HeaderWriter {
  #bytes = new Uint8Array(2 ** 12);
  #view = new DataView(this.#bytes.buffer);
  #end = 0;

  constructor(readonly tally: HeaderTally) {}

  get written(): Uint8Array {
    return this.#bytes.subarray(0, this.#end);
  }

  raw(bytes: Uint8Array): void {
    const at = this.#claim(bytes.length);
    this.#bytes.set(bytes, at);
  }

  uint32(value: number): void {
    const at = this.#claim(4);
    this.#view.setUint32(at, value, true);
  }

  uint64(value: number): void {
    const at = this.#claim(8);
    this.#view.setBigUint64(at, BigInt(value), true);
  }

  text(text: string): void {
    const bytes = encodeText(text);
    this.uint64(bytes.length);
    this.raw(bytes);
  }

  property(property: FileProperty): void {
    const { type, value } = property;
    const isArray = type.endsWith('[]');
    this.uint32(VALUE_TYPES.indexOf(isArray ? 'array' : (type as ValueType)));
    if (isArray) this.#array(property);
    else this.#values(type as ValueType, [value]);
  }

  #array(property: FileProperty): void {
    const [type, values] = [property.type.slice(0, -2) as ValueType, property.value as ArrayLike<unknown>];
    this.uint32(VALUE_TYPES.indexOf(type));
    this.uint64(values.length);
    this.#values(type, values);
  }

  #values(type: ValueType, values: ArrayLike<unknown>): void {
    if (type === 'array') {
      this.tally.add('keys, tensors and arrays', values.length);
      return (values as FileProperty[]).forEach((inner) => this.#array(inner));
    }
    if (type === 'string' || type === 'bool') this.tally.add('strings and booleans', values.length);
    if (type === 'string') return (values as string[]).forEach((text) => this.text(text));
    const Numbers = STORAGE_ARRAYS[type] as unknown as new (values: ArrayLike<unknown>) => TypedArray;
    this.raw(bytesOf(new Numbers(values))!);
  }

  /** Where the next `length` bytes go. It may replace the buffer. */
  #claim(length: number): number {
    const [start, end] = [this.#end, this.#end + length];
    if (end > this.#bytes.length) {
      this.tally.check('bytes', end);
      const larger = new Uint8Array(2 * end);
      larger.set(this.#bytes);
      [this.#bytes, this.#view] = [larger, new DataView(larger.buffer)];
    }
    this.#end = end;
    return start;
  }
}

function checkAlignment(property: FileProperty | undefined, task: Task): number {
  if (!property) return DEFAULT_ALIGNMENT;
  const { type, value } = property;
  if (type === 'uint32' && Number.isInteger(Math.log2(value)) && value <= MAX_ALIGNMENT) return value;
  throw task.error(
    'ARGUMENT',
    `${ALIGNMENT_KEY} must be a uint32 and a power of two, up to ${MAX_ALIGNMENT}`,
  );
}

function checkTensor(tensor: OutgoingTensor, task: Task) {
  const { name, shape, typeName } = tensor;
  const code = tensorCodeOf(typeName);
  if (code === undefined || 'strings' in tensor) {
    const holds = 'signed integers, floats of 16 bits or more, and blocks';
    throw task.error('DTYPE', `gguf cannot hold the ${typeName} tensor ${quote(name)}; it holds ${holds}`);
  }
  if (shape.length > MAX_AXES) {
    throw task.error('SHAPE', `${quote(name)} has ${shape.length} axes, and gguf holds up to ${MAX_AXES}`);
  }
  if (encodeText(name).length > MAX_NAME_BYTES || name.includes('\0')) {
    const needs = `at most ${MAX_NAME_BYTES} bytes, with no U+0000`;
    throw task.error('ARGUMENT', `a name in gguf must be ${needs}, got ${quote(name)}`);
  }
  return { ...tensor, code };
}

export function encodeGguf(
  tensors: readonly OutgoingTensor[],
  properties: ReadonlyMap<string, FileProperty>,
  task: Task,
): Encoded {
  const alignment = checkAlignment(properties.get(ALIGNMENT_KEY), task);
  const checked = tensors.map((tensor) => checkTensor(tensor, task));
  const header = new HeaderWriter(
    new HeaderTally((excess) => task.error('ARGUMENT', `the header would hold ${excess}`)),
  );
  header.tally.add('keys, tensors and arrays', tensors.length + properties.size);
  header.raw(encodeText(GGUF_SIGNATURE));
  header.uint32(VERSION);
  header.uint64(tensors.length);
  header.uint64(properties.size);
  for (const [key, property] of properties) {
    if (key === '' || encodeText(key).length > MAX_KEY_BYTES) {
      throw task.error('ARGUMENT', `a key in gguf must be 1 to ${MAX_KEY_BYTES} bytes, got ${quote(key)}`);
    }
    header.text(key);
    header.property(property);
  }
  let dataBytes = 0;
  for (const { name, shape, code, numBytes } of checked) {
    header.text(name);
    header.uint32(shape.length);
    for (const size of [...shape].reverse()) header.uint64(size);
    header.uint32(code);
    header.uint64(dataBytes);
    dataBytes += alignUp(numBytes, alignment);
  }
  const { written } = header;
  header.tally.check('bytes', written.length);

  const zeros = new Uint8Array(alignment);
  const paddingAfter = (length: number): Uint8Array => zeros.subarray(0, alignUp(length, alignment) - length);
  async function* chunks(): AsyncGenerator<Uint8Array> {
    yield written;
    yield paddingAfter(written.length);
    for (const tensor of checked) {
      yield* tensor.chunks();
      yield paddingAfter(tensor.numBytes);
    }
  }
  return { size: alignUp(written.length, alignment) + dataBytes, chunks: chunks() };
}
