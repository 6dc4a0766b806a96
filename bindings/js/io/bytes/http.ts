import type { Task } from '../task.js';
import { reasonOf } from '../text.js';
import { Body, checkStatus, discard, isCompressed, labelOf, sureLength, wasDecoded } from './body.js';
import type { ByteSource } from './source.js';

/** Holds most headers, so that opening a file usually takes one request. */
const FIRST_REQUEST_BYTES = 2 ** 16;
const REQUEST_COST_BYTES = 2 ** 20;
/** How long a half-read response waits for the next read. Browsers allow few connections to a host. */
const PARKING_MS = 1000;

function openSibling(base: URL, path: readonly string[], task: Task): Promise<ByteSource> {
  return HttpSource.open(new URL(path.map(encodeURIComponent).join('/'), base), task);
}

/** Only a URL with a host has a folder; `blob:` and `data:` do not. */
function siblingsOf(url: URL | undefined): ByteSource['sibling'] {
  return url?.host ? (path, task) => openSibling(url, path, task) : undefined;
}

/** A response that the caller fetched. It can be read once, forwards. */
export function responseSource(response: Response, task: Task): ByteSource {
  const url = response.url ? new URL(response.url) : undefined;
  const label = url ? labelOf(url) : 'the response';
  checkStatus(response, label, task);
  if (response.bodyUsed || response.body?.locked) {
    throw task.error('ARGUMENT', `the body of ${label} has already been read`);
  }
  // A response made in code, such as one that wraps a decompressor, may carry any headers.
  const size = url ? sureLength(response) : null;
  const body = new Body(response, label, 0, size ?? Infinity);
  return {
    label,
    size,
    seekCost: Infinity,
    chunks: (start, end, reading) => body.chunks(start, end, reading),
    sibling: siblingsOf(url),
    close: () => body.close(),
  };
}

/** A URL, read by Range requests where the server honours them, and from the start where it does not. */
export class HttpSource implements ByteSource {
  readonly label: string;
  readonly sibling: ByteSource['sibling'];
  size: number | null = null;
  seekCost = Infinity;
  #asksForRanges = true;
  #version: string | undefined;
  #parked: Body | undefined;
  #parkingTimer: ReturnType<typeof setTimeout> | undefined;

  private constructor(private readonly url: URL) {
    this.label = labelOf(url);
    this.sibling = siblingsOf(url);
  }

  static async open(url: URL, task: Task): Promise<ByteSource> {
    const source = new HttpSource(url);
    source.#park(await source.#request(0, FIRST_REQUEST_BYTES, task));
    return source;
  }

  async *chunks(start: number, end: number, task: Task): AsyncGenerator<Uint8Array> {
    let position = start;
    while (position < Math.min(end, this.size ?? Infinity)) {
      const body = this.#unpark(position) ?? (await this.#request(position, end, task));
      if (!body) return;
      const from = position;
      let failed = false;
      try {
        for await (const chunk of body.chunks(position, end, task)) {
          position += chunk.length;
          yield chunk;
        }
      } catch (error) {
        failed = true;
        throw error;
      } finally {
        if (failed) body.close();
        else this.#park(body);
      }
      // Only a reply that held all that it promised leaves more to ask for.
      if (position === from || position < body.end) return;
    }
  }

  close(): void {
    this.#park(undefined);
  }

  /** Keeps a half-read response for the next read, in place of the one kept so far. */
  #park(body: Body | undefined): void {
    clearTimeout(this.#parkingTimer);
    this.#parked?.close();
    this.#parked = undefined;
    if (!body || body.position >= body.end) return body?.close();
    this.#parked = body;
    this.#parkingTimer = setTimeout(() => this.close(), PARKING_MS);
  }

  #unpark(position: number): Body | undefined {
    const body = this.#parked;
    if (!body || position < body.position || position >= body.end) return undefined;
    if (position - body.position > this.seekCost) return undefined;
    clearTimeout(this.#parkingTimer);
    this.#parked = undefined;
    return body;
  }

  /** A body that holds the byte at `start`, or nothing if the file ends before it. */
  async #request(start: number, wantedEnd: number, task: Task): Promise<Body | undefined> {
    const end = task.readsAll ? Infinity : wantedEnd;
    // Without the size, a reply to an open range could not be told from the first part of one.
    const ranged = this.#asksForRanges && (end < Infinity || (start > 0 && this.size !== null));
    const range = `bytes=${start}-${end < Infinity ? end - 1 : ''}`;
    const withoutRanges = (): Promise<Body | undefined> => {
      this.#asksForRanges = false;
      return this.#request(start, wantedEnd, task);
    };
    let response;
    try {
      response = await this.#fetch(ranged ? { Range: range } : {}, task);
    } catch (error) {
      task.throwIfAborted();
      // Chromium fails a Range request whose reply is compressed, just as if the network were down.
      if (ranged && this.seekCost === Infinity) return withoutRanges();
      throw task.error('IO', `cannot fetch ${this.label}: ${reasonOf(error)}`, error);
    }
    if (ranged && response.status === 416) {
      discard(response);
      return undefined;
    }
    checkStatus(response, this.label, task);
    if (!ranged || response.status !== 206) {
      this.seekCost = Infinity;
      this.#learn(sureLength(response), response, task);
      return new Body(response, this.label, 0, sureLength(response) ?? Infinity);
    }

    // A page sees another origin's Content-Range only if that origin exposes it.
    const given = /^bytes (\d+)-(\d+)\/(\d+)?/.exec(response.headers.get('Content-Range') ?? '');
    const [first, stop] = given ? [Number(given[1]), Number(given[2]) + 1] : [start, end];
    const isProbe = response.type === 'cors' && stop <= FIRST_REQUEST_BYTES && this.seekCost === Infinity;
    // The positions of a compressed range may count compressed bytes.
    const compressed =
      isCompressed(response) || (isProbe && (await task.race(wasDecoded(response, stop - first))));
    if (compressed || first > start || stop <= start) {
      discard(response);
      return withoutRanges();
    }
    this.seekCost = REQUEST_COST_BYTES;
    this.#learn(given?.[3] ? Number(given[3]) : null, response, task);
    return new Body(response, this.label, first, stop);
  }

  async #fetch(headers: Record<string, string>, task: Task): Promise<Response> {
    // The response may outlive this call, so the call's own signal must not be tied to it.
    const controller = new AbortController();
    try {
      return await task.race(fetch(this.url, { headers, signal: controller.signal }));
    } catch (error) {
      controller.abort();
      throw error;
    }
  }

  /** Notes the file's size and version, so that pieces of two versions are never mixed. */
  #learn(size: number | null, response: Response, task: Task): void {
    // A compressed reply has a tag of its own, and a weak tag says nothing about bytes.
    const tag = size === null ? null : response.headers.get('ETag');
    const version = tag?.startsWith('"') ? tag : undefined;
    this.size ??= size;
    this.#version ??= version;
    if ((size !== null && size !== this.size) || (version && version !== this.#version)) {
      discard(response);
      throw task.error('IO', `${this.label} changed on the server while it was being read`);
    }
  }
}
