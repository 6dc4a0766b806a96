import type { TensorError } from '../../core/errors.js';
import type { Task } from '../task.js';
import { collect, concatenate } from './chunks.js';
import type { ByteSource } from './source.js';
import { SpooledSource } from './spooled.js';

const DIRECT_READ_BYTES = 2 ** 23;
/** A size that may be taken on trust from a stream whose length is not known. */
const TRUSTED_BYTES = 2 ** 24;
const PROBE_BYTES = 2 ** 16;

/** A file being parsed. It remembers its first bytes, and a read that comes up short is an error. */
export class Input {
  #head: Uint8Array = new Uint8Array(0);
  #foundSize: number | null = null;
  #held: readonly { start: number; bytes: Uint8Array }[] = [];

  constructor(public source: ByteSource) {}

  get label(): string {
    return this.source.label;
  }

  get size(): number | null {
    return this.source.size ?? this.#foundSize;
  }

  /** A `FORMAT` error; `text` goes on from the file's name. */
  invalid(task: Task, text: string, cause?: unknown): TensorError {
    return task.error('FORMAT', `${this.label} ${text}`, cause);
  }

  /** The first `length` bytes, or all if there are fewer. Only for use while the file is being opened. */
  async head(length: number, task: Task): Promise<Uint8Array> {
    const known = this.#head.length;
    if (known < Math.min(length, this.size ?? Infinity)) {
      const more = await collect(this.source.chunks(known, length, task));
      this.#head = known === 0 ? more : concatenate([this.#head, more]);
      if (this.#head.length < length) this.#foundSize = this.#head.length;
    }
    return this.#head.subarray(0, length);
  }

  /** Exactly the first `length` bytes. */
  async header(length: number, task: Task): Promise<Uint8Array> {
    if (this.size !== null && this.size < length) throw this.#truncated(length, this.size, task);
    const head = await this.head(length, task);
    if (head.length < length) throw this.#truncated(length, head.length, task);
    return head;
  }

  /** Refuses a file that is shorter than its header promises, as far as that can be known yet. */
  async require(length: number, task: Task): Promise<void> {
    // A stream's length shows only at its end, which a look ahead finds in a file that is all header.
    if (this.size === null && length > TRUSTED_BYTES) await this.head(this.#head.length + PROBE_BYTES, task);
    if (this.size !== null && this.size < length) throw this.#truncated(length, this.size, task);
  }

  /** Exactly the bytes from `start` up to `end`. */
  async *chunks(start: number, end: number, task: Task): AsyncGenerator<Uint8Array> {
    const held = this.#held.find((part) => part.start <= start && end <= part.start + part.bytes.length);
    if (held) return yield held.bytes.subarray(start - held.start, end - held.start);
    const remembered = this.#head.subarray(start, end);
    if (remembered.length > 0) yield remembered;
    let position = start + remembered.length;
    if (position >= end) return;
    for await (const chunk of this.source.chunks(position, end, task)) {
      position += chunk.length;
      yield chunk;
    }
    if (position < end) throw this.#truncated(end, position, task);
  }

  /** Reads the bytes from `start` up to `end` in one go, and serves the small reads of `work` from them. */
  async holding<T>(start: number, end: number, task: Task, work: () => Promise<T>): Promise<T> {
    const part = { start, bytes: await collect(this.chunks(start, end, task)) };
    this.#held = [...this.#held, part];
    return work().finally(() => (this.#held = this.#held.filter((other) => other !== part)));
  }

  /** Fills `target` from `start`, counting progress. Gives false if the source cannot do so without a copy. */
  async fillDirectly(target: Uint8Array, start: number, task: Task): Promise<boolean> {
    if (!this.source.readInto) return false;
    for (let done = 0; done < target.length;) {
      const piece = target.subarray(done, done + DIRECT_READ_BYTES);
      const count = await this.source.readInto(piece, start + done, task);
      if (count === 0) throw this.#truncated(start + target.length, start + done, task);
      done += count;
      await task.advance(count);
    }
    return true;
  }

  /** Keeps the bytes that pass from now on, so that they can be read again. */
  async spool(task: Task): Promise<SpooledSource> {
    if (this.source instanceof SpooledSource) return this.source;
    return (this.source = await SpooledSource.over(this.source, this.#head, task));
  }

  /** Downloads the whole file, unless its size is known and any part of it can be had. */
  async makeRandomAccess(task: Task): Promise<void> {
    const { source } = this;
    if (this.#head.length === this.size) return;
    if (source.size === null || source.seekCost === Infinity || source instanceof SpooledSource) {
      await (await this.spool(task)).keepAll(task);
    }
  }

  async close(): Promise<void> {
    await this.source.close?.();
  }

  #truncated(needed: number, found: number, task: Task): TensorError {
    return this.invalid(task, `is truncated: it needs ${needed} bytes and ends by byte ${found}`);
  }
}
