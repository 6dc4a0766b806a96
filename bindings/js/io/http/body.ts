import { CHUNK_BYTES } from '../bytes/source.js';
import { StreamReader } from '../bytes/stream.js';
import type { Task } from '../task.js';
import { networkError } from './failures.js';

const ignore = (): void => {};

export function isCompressed(response: Response): boolean {
  return (response.headers.get('Content-Encoding') ?? 'identity') !== 'identity';
}

/** Another origin's Content-Encoding is hidden from a page, but decoding changes a short body's length, or fails. */
export async function wasDecoded(
  response: Response,
  promised: number,
  label: string,
  task: Task,
): Promise<boolean> {
  const copy = new Body(response.clone(), label);
  try {
    let length = 0;
    for await (const chunk of copy.chunks(0, Infinity, task)) length += chunk.length;
    return length !== Number(response.headers.get('Content-Length') ?? promised);
  } catch (error) {
    copy.close();
    discard(response);
    throw error;
  }
}

/**
 * The length of a response's body, if it is sure. Content-Length counts compressed bytes, and another
 * origin's Content-Encoding is hidden from a page.
 */
export function sureLength(response: Response): number | null {
  const length = response.headers.get('Content-Length') ?? '';
  return /^\d+$/.test(length) && !isCompressed(response) && response.type !== 'cors' ? Number(length) : null;
}

export function discard(response: Response): void {
  response.body?.cancel().catch(ignore);
}

/** A response's body, read forwards. It holds the file's bytes from `position` up to `end` at most. */
export class Body {
  readonly #reader: StreamReader | null;
  #unread: Uint8Array = new Uint8Array(0);
  /** A read that a cancelled call left behind, whose bytes the next call needs. */
  #pending: Promise<Uint8Array | undefined> | undefined;

  constructor(
    response: Response,
    private readonly label: string,
    public position = 0,
    readonly end = Infinity,
  ) {
    this.#reader = response.body && new StreamReader(response.body);
  }

  /** What to say if it ends here. */
  get truncation(): string {
    return `the download of ${this.label} was truncated after ${this.position} bytes`;
  }

  /** Skips to `start`, which must not have been passed, and reads up to `end`. */
  async *chunks(start: number, end: number, task: Task): AsyncGenerator<Uint8Array> {
    while (this.position < Math.min(end, this.end)) {
      if (this.#unread.length === 0) {
        const arrived = await task.receive((this.#pending ??= this.#receive(task)));
        this.#pending = undefined;
        if (!arrived) return;
        this.#unread = arrived;
      }
      const skipping = this.position < start;
      const wanted = skipping ? start - this.position : Math.min(end - this.position, CHUNK_BYTES);
      const chunk = this.#unread.subarray(0, Math.min(wanted, this.end - this.position));
      this.#unread = this.#unread.subarray(chunk.length);
      this.position += chunk.length;
      if (!skipping && chunk.length > 0) yield chunk;
    }
  }

  close(): void {
    this.#reader?.close(this.position === this.end);
  }

  async #receive(task: Task): Promise<Uint8Array | undefined> {
    try {
      return await this.#reader?.read();
    } catch (error) {
      throw networkError(task, this.truncation, error);
    }
  }
}
