import type { Task } from '../task.js';
import { quote, reasonOf } from '../text.js';
import { CHUNK_BYTES } from './source.js';
import { StreamReader } from './stream.js';

const ignore = (): void => {};

/** A URL for messages, without the query and credentials, which may be secret. */
export function labelOf(url: URL): string {
  return url.host ? quote(`${url.protocol}//${url.host}${url.pathname}`) : `the ${url.protocol} URL`;
}

export function isCompressed(response: Response): boolean {
  return (response.headers.get('Content-Encoding') ?? 'identity') !== 'identity';
}

/** Another origin's Content-Encoding is hidden from a page, but decoding changes a short body's length, or fails. */
export async function wasDecoded(response: Response, promised: number): Promise<boolean> {
  const body = await response.clone().arrayBuffer().catch(ignore);
  return body?.byteLength !== Number(response.headers.get('Content-Length') ?? promised);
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

export function checkStatus(response: Response, label: string, task: Task): void {
  if (response.ok) return;
  discard(response);
  const status = `HTTP ${response.status} ${response.statusText}`.trim();
  throw task.error('IO', `cannot fetch ${label}: ${reasonOf(status)}`);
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

  /** Skips to `start`, which must not have been passed, and reads up to `end`. */
  async *chunks(start: number, end: number, task: Task): AsyncGenerator<Uint8Array> {
    while (this.position < Math.min(end, this.end)) {
      if (this.#unread.length === 0) {
        const arrived = await task.race((this.#pending ??= this.#receive(task)));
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
      const text = `the download of ${this.label} was truncated after ${this.position} bytes`;
      throw task.error('IO', `${text}: ${reasonOf(error)}`, error);
    }
  }
}
