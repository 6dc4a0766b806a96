import type { Chunks } from '../bytes/source.js';
import type { Task } from '../task.js';
import { openDeflate } from './deflate.js';

/** Deflate expands up to 1032 times, and a write's output may come all at once, so this bounds a burst. */
const PIECE_BYTES = 2 ** 14;

/**
 * Inflates raw deflate data, over any number of reads. It feeds the decompressor only when no output is
 * waiting, because a pipe in Node would run thousands of chunks ahead.
 */
export class Inflater {
  /** How many plain bytes have been given out. */
  position = 0;
  /** How many packed bytes have been taken in. */
  packedPosition = 0;
  readonly #reader: ReadableStreamDefaultReader<Uint8Array>;
  readonly #writer: WritableStreamDefaultWriter<Uint8Array<ArrayBuffer>>;
  readonly #output: Uint8Array[] = [];
  #unfed = new Uint8Array(0);
  #isHungry = true;
  #outcome: 'ended' | { cause: unknown } | undefined;
  #wake = (): void => {};

  constructor(task: Task) {
    const { readable, writable } = openDeflate((format) => new DecompressionStream(format), task);
    this.#reader = readable.getReader();
    this.#writer = writable.getWriter();
    void this.#drain();
  }

  /** The plain bytes up to `end`, or all if there are fewer. `packed` goes on from `packedPosition`. */
  async *read(packed: Chunks, end: number, damaged: (cause: unknown) => Error): AsyncGenerator<Uint8Array> {
    const input = (async function* () {
      yield* packed;
    })();
    try {
      while (this.position < end) {
        if (this.#output.length > 0) yield this.#take(end - this.position);
        else if (this.#outcome === 'ended') return;
        else if (this.#outcome) throw damaged(this.#outcome.cause);
        else if (this.#isHungry) await this.#feed(input);
        else await new Promise<void>((resolve) => (this.#wake = resolve));
      }
    } finally {
      await input.return();
    }
  }

  close(): void {
    this.#reader.cancel().catch(() => {});
  }

  #take(most: number): Uint8Array {
    const chunk = this.#output.shift()!;
    if (chunk.length > most) this.#output.unshift(chunk.subarray(most));
    this.position += Math.min(chunk.length, most);
    return chunk.subarray(0, most);
  }

  async #feed(input: AsyncGenerator<Uint8Array, void>): Promise<void> {
    if (this.#unfed.length === 0) {
      const { value } = await input.next();
      // A copy, since what one read leaves over is for the next.
      this.#unfed = new Uint8Array(value ?? []);
      this.packedPosition += this.#unfed.length;
    }
    const piece = this.#unfed.subarray(0, PIECE_BYTES);
    this.#unfed = this.#unfed.subarray(piece.length);
    this.#isHungry = false;
    const onWritten = (): void => {
      this.#isHungry = true;
      this.#wake();
    };
    // A failed write fails the reader too, which reports it.
    (piece.length > 0 ? this.#writer.write(piece).then(onWritten) : this.#writer.close()).catch(() => {});
  }

  async #drain(): Promise<void> {
    try {
      for (let read = await this.#reader.read(); !read.done; read = await this.#reader.read()) {
        this.#output.push(new Uint8Array(read.value.buffer, read.value.byteOffset, read.value.byteLength));
        this.#wake();
      }
      this.#outcome = 'ended';
    } catch (cause) {
      this.#outcome = { cause };
    }
    this.#wake();
  }
}
