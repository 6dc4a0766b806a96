import { Turns } from '../concurrent.js';
import { filesystem } from '../filesystem.js';
import type { Task } from '../task.js';
import { type ByteSource, CHUNK_BYTES, type Spool } from './source.js';

/** Gives random access to a source that only goes forwards, by keeping what has passed. */
export class SpooledSource implements ByteSource {
  readonly label: string;
  readonly name: ByteSource['name'];
  readonly sibling: ByteSource['sibling'];
  readonly seekCost = 2 ** 18;
  size: number | null;
  #kept = 0;
  /** Concurrent reads take turns at the one stream. */
  readonly #turns = new Turns();

  private constructor(
    private readonly upstream: ByteSource,
    private readonly spool: Spool,
  ) {
    this.label = upstream.label;
    this.name = upstream.name;
    this.sibling = upstream.sibling;
    this.size = upstream.size;
  }

  /** `head` is what has been read from `upstream` so far. */
  static async over(upstream: ByteSource, head: Uint8Array, task: Task): Promise<SpooledSource> {
    const source = new SpooledSource(upstream, await filesystem.createSpool(head, task));
    source.#kept = head.length;
    return source;
  }

  /** Reads the rest of the source. That is the slow part of the call, so it is what progress follows. */
  async keepAll(task: Task): Promise<void> {
    task.expect(this.size, this.#kept);
    await this.#keepUpTo(Infinity, task, (bytes) => task.advance(bytes));
    task.endProgress();
  }

  async *chunks(start: number, end: number, task: Task): AsyncGenerator<Uint8Array> {
    for (let position = start; position < end; position += CHUNK_BYTES) {
      const stop = Math.min(position + CHUNK_BYTES, end);
      if (stop > this.#kept) {
        const endTurn = await this.#turns.take(task);
        await this.#keepUpTo(stop, task).finally(endTurn);
      }
      if (position >= this.#kept) return;
      yield* this.spool.chunks(position, Math.min(stop, this.#kept), task);
    }
  }

  async close(): Promise<void> {
    await this.upstream.close?.();
    await this.spool.close();
  }

  async #keepUpTo(end: number, task: Task, onKept?: (bytes: number) => Promise<void>): Promise<void> {
    for await (const chunk of this.upstream.chunks(this.#kept, end, task)) {
      await this.spool.append(chunk, task);
      this.#kept += chunk.length;
      await onKept?.(chunk.length);
    }
    if (this.#kept < end) this.size = this.#kept;
  }
}
