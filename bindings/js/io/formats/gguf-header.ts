// Parses a GGUF header. It does not state its length, so more of the file is fetched as the parser needs it.
import { STORAGE_ARRAYS } from '../../core/arrays.js';
import { byteSize } from '../../core/dtypes.js';
import type { Input } from '../bytes/input.js';
import type { FileProperty } from '../properties.js';
import type { Task } from '../task.js';
import { quote } from '../text.js';
import { MAX_HEADER_BYTES, MAX_RANK } from './container.js';
import { decodeText, decodeUtf8 } from './gguf-text.js';
import {
  GGUF_SIGNATURE,
  HeaderTally,
  MAX_KEY_BYTES,
  MAX_NESTING,
  VALUE_TYPES,
  type ValueType,
} from './gguf-types.js';

/** What the first request for a URL brings. */
const FIRST_BYTES = 2 ** 16;
/** A header that is longer than that holds a vocabulary. From here on, each read doubles what is known. */
const SECOND_BYTES = 2 ** 20;

/** A tensor as the header lists it. */
export interface DirectoryEntry {
  readonly name: string;
  readonly shape: readonly number[];
  readonly code: number;
  /** From the start of the data. */
  readonly offset: number;
}

export interface GgufHeader {
  readonly bigEndian: boolean;
  /** In the file's order, with any repeats. */
  readonly pairs: readonly (readonly [key: string, property: FileProperty])[];
  readonly directory: readonly DirectoryEntry[];
  /** Without the padding. */
  readonly numBytes: number;
}

class HeaderParser {
  #bytes: Uint8Array = new Uint8Array(0);
  #view: DataView = new DataView(new ArrayBuffer(0));
  #position = GGUF_SIGNATURE.length;
  #littleEndian = true;
  readonly #tally = new HeaderTally((excess) =>
    this.input.invalid(this.task, `promises a header with ${excess}`),
  );

  constructor(
    private readonly input: Input,
    private readonly task: Task,
  ) {}

  async parse(): Promise<GgufHeader> {
    await this.#version();
    const [tensorCount, keyCount] = [await this.#uint64(), await this.#uint64()];
    this.#tally.add('keys, tensors and arrays', tensorCount + keyCount);
    const pairs: [string, FileProperty][] = [];
    while (pairs.length < keyCount) {
      const key = await this.#name('a key');
      if (key === '') throw this.#bad('a key is empty');
      pairs.push([key, await this.#property(key)]);
    }
    const directory: DirectoryEntry[] = [];
    const names = new Set<string>();
    while (directory.length < tensorCount) {
      const name = await this.#name("a tensor's name");
      if (names.has(name)) throw this.#bad(`the name ${quote(name)} is used twice`);
      names.add(name);
      directory.push(await this.#entry(name));
    }
    return { bigEndian: !this.#littleEndian, pairs, directory, numBytes: this.#position };
  }

  /** Nothing but the version shows the byte order. */
  async #version(): Promise<void> {
    await this.#need(4);
    this.#littleEndian = this.#view.getUint16(this.#position) !== 0;
    const version = await this.#uint32();
    if (version === 2 || version === 3) return;
    const advice = version === 1 ? '; convert the model again with a current llama.cpp' : '';
    throw this.input.invalid(this.task, `is GGUF version ${version}, and halftensor reads 2 and 3${advice}`);
  }

  async #entry(name: string): Promise<DirectoryEntry> {
    const rank = await this.#uint32();
    if (rank > MAX_RANK) throw this.#bad(`tensor ${quote(name)} has ${rank} axes`);
    // The file lists the last axis first.
    const shape = [];
    while (shape.length < rank) shape.unshift(await this.#uint64());
    return { name, shape, code: await this.#uint32(), offset: await this.#uint64() };
  }

  async #property(key: string): Promise<FileProperty> {
    const type = await this.#valueType(key);
    if (type === 'array') return this.#array(key, 1);
    return { type, value: (await this.#values(type, 1))[0] } as FileProperty;
  }

  async #array(key: string, depth: number): Promise<FileProperty> {
    const [type, count] = [await this.#valueType(key), await this.#uint64()];
    if (type !== 'array')
      return { type: `${type}[]`, value: await this.#values(type, count) } as FileProperty;
    if (depth === MAX_NESTING) throw this.#bad(`${quote(key)} has arrays more than ${MAX_NESTING} deep`);
    this.#tally.add('keys, tensors and arrays', count);
    const value = [];
    while (value.length < count) value.push(await this.#array(key, depth + 1));
    return { type: 'array[]', value };
  }

  async #valueType(key: string): Promise<ValueType> {
    const code = await this.#uint32();
    if (code < VALUE_TYPES.length) return VALUE_TYPES[code];
    throw this.#bad(`${quote(key)} has the unknown value type ${code}`);
  }

  async #values(type: Exclude<ValueType, 'array'>, count: number): Promise<ArrayLike<unknown>> {
    if (type === 'string' || type === 'bool') this.#tally.add('strings and booleans', count);
    if (type === 'string') return this.#strings(count);
    const size = byteSize(type);
    await this.#need(count * size);
    const bytes = this.#take(count * size).slice();
    if (type === 'bool') return Array.from(bytes, Boolean);
    if (!this.#littleEndian)
      for (let at = 0; at < bytes.length; at += size) bytes.subarray(at, at + size).reverse();
    return new STORAGE_ARRAYS[type](bytes.buffer);
  }

  /** A vocabulary has hundreds of thousands, so this waits only when it must. */
  async #strings(count: number): Promise<string[]> {
    const strings = [];
    while (strings.length < count) {
      if (!this.#has(8)) await this.#need(8);
      const length = this.#takeUint64();
      if (!this.#has(length)) await this.#need(length);
      strings.push(decodeText(this.#take(length)));
    }
    return strings;
  }

  async #name(what: string): Promise<string> {
    const length = await this.#uint64();
    if (length > MAX_KEY_BYTES) throw this.#bad(`${what} is ${BigInt(length)} bytes long`);
    await this.#need(length);
    const name = decodeUtf8(this.#take(length));
    if (name === undefined) throw this.#bad(`${what} is not UTF-8`);
    return name;
  }

  async #uint32(): Promise<number> {
    await this.#need(4);
    return this.#view.getUint32((this.#position += 4) - 4, this.#littleEndian);
  }

  async #uint64(): Promise<number> {
    await this.#need(8);
    return this.#takeUint64();
  }

  /** Rounded beyond 2^53, where no size is allowed anyway. */
  #takeUint64(): number {
    return Number(this.#view.getBigUint64((this.#position += 8) - 8, this.#littleEndian));
  }

  #take(length: number): Uint8Array {
    return this.#bytes.subarray(this.#position, (this.#position += length));
  }

  #has(length: number): boolean {
    return this.#position + length <= this.#bytes.length;
  }

  async #need(length: number): Promise<void> {
    if (this.#has(length)) return;
    const { input, task } = this;
    const [end, known] = [this.#position + length, this.#bytes.length];
    this.#tally.check('bytes', end);
    await input.require(end, task);
    const ahead = known === 0 ? FIRST_BYTES : Math.max(2 * known, SECOND_BYTES);
    this.#bytes = await input.head(Math.min(Math.max(end, ahead), MAX_HEADER_BYTES), task);
    // A stream's size is known only now, if it has ended.
    await input.header(end, task);
    this.#view = new DataView(this.#bytes.buffer, this.#bytes.byteOffset);
    await task.advance(0);
  }

  #bad(text: string): Error {
    return this.input.invalid(this.task, `has a bad header: ${text}`);
  }
}

export function readGgufHeader(input: Input, task: Task): Promise<GgufHeader> {
  return new HeaderParser(input, task).parse();
}
