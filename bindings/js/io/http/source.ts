import type { ByteSource } from '../bytes/source.js';
import { fileNameOf } from '../paths.js';
import type { Task } from '../task.js';
import { quoteLocation } from '../text.js';
import { Body, discard, isCompressed, sureLength, wasDecoded } from './body.js';
import { Endpoint, RANGE_NOT_SATISFIABLE } from './endpoint.js';
import { mayPass, networkError, Retries, statusError } from './failures.js';
import { moveCredentials, type RequestOptions } from './options.js';
import { type Validators, validatorsOf, Version } from './version.js';

/** Holds most headers, so that opening a file usually takes one request. */
export const FIRST_REQUEST_BYTES = 2 ** 16;
const REQUEST_COST_BYTES = 2 ** 20;
/** How long a half-read response waits for the next read. Browsers allow few connections to a host. */
const PARKING_MS = 1000;

/** Only a URL with a host has a folder; `blob:` and `data:` do not. */
function siblingsOf(url: URL | undefined, options: RequestOptions): ByteSource['sibling'] {
  if (!url?.host) return undefined;
  return (path, task) => HttpSource.open(new URL(path.map(encodeURIComponent).join('/'), url), options, task);
}

/** A response that the caller fetched. It can be read once, forwards. */
export function responseSource(response: Response, options: RequestOptions, task: Task): ByteSource {
  const url = response.url ? new URL(response.url) : undefined;
  const label = url ? quoteLocation(url.href) : 'the response';
  if (!response.ok) {
    discard(response);
    throw statusError(response, label, task);
  }
  if (response.bodyUsed || response.body?.locked) {
    throw task.error('ARGUMENT', `the body of ${label} has already been read`);
  }
  // A response made in code, such as one that wraps a decompressor, may carry any headers.
  const size = url ? sureLength(response) : null;
  const body = new Body(response, label, 0, size ?? Infinity);
  return {
    label,
    name: url && fileNameOf(url),
    size,
    seekCost: Infinity,
    chunks: (start, end, reading) => body.chunks(start, end, reading),
    // After a redirect, nothing tells which origin the headers were meant for.
    sibling: siblingsOf(url, response.redirected ? { ...options, headers: {} } : options),
    close: () => body.close(),
  };
}

const isUnanswered = (error: unknown): boolean => mayPass(error) && error.status === undefined;

/** A URL, read by Range requests where the server honours them, and from the start where it does not. */
export class HttpSource implements ByteSource {
  readonly label: string;
  readonly name: string;
  readonly sibling: ByteSource['sibling'];
  size: number | null = null;
  seekCost = Infinity;
  #ranges: 'unproven' | 'proven' | 'unusable' = 'unproven';
  readonly #endpoint: Endpoint;
  readonly #version = new Version();
  #parked: Body | undefined;
  #parkingTimer: ReturnType<typeof setTimeout> | undefined;

  private constructor(url: URL, options: RequestOptions) {
    this.#endpoint = new Endpoint(url, options);
    this.label = this.#endpoint.label;
    this.name = fileNameOf(url);
    this.sibling = siblingsOf(url, options);
  }

  static async open(url: URL, options: RequestOptions, task: Task): Promise<HttpSource> {
    const source = new HttpSource(...moveCredentials(url, options));
    for (const retries = new Retries(task); ;) {
      try {
        source.#park(await source.#request(0, FIRST_REQUEST_BYTES, retries, task));
        return source;
      } catch (error) {
        await retries.after(error);
      }
    }
  }

  /** Text that changes when the file does, if the server has sent any. */
  get stamp(): string | undefined {
    return this.#version.stamp;
  }

  async *chunks(start: number, wantedEnd: number, task: Task): AsyncGenerator<Uint8Array> {
    const retries = new Retries(task, start);
    const end = (): number => Math.min(wantedEnd, this.size ?? Infinity);
    for (let position = start; position < end();) {
      let body: Body | undefined;
      try {
        body = this.#unpark(position) ?? (await this.#request(position, wantedEnd, retries, task));
        if (!body) return;
        for await (const chunk of body.chunks(position, wantedEnd, task)) {
          position += chunk.length;
          yield chunk;
        }
        // A reply that held all that it promised leaves the rest to ask for.
        if (position >= Math.min(end(), body.end)) continue;
        if (this.size === null) return;
        throw networkError(task, body.truncation);
      } catch (error) {
        body?.close();
        body = undefined;
        await retries.after(error, position);
      } finally {
        if (body) this.#park(body);
      }
    }
  }

  rest(): void {
    this.#park(undefined);
  }

  close(): void {
    this.rest();
  }

  /** Keeps a half-read response for the next read, in place of the one kept so far. */
  #park(body: Body | undefined): void {
    clearTimeout(this.#parkingTimer);
    this.#parked?.close();
    this.#parked = undefined;
    if (!body || body.position >= body.end) return body?.close();
    this.#parked = body;
    this.#parkingTimer = setTimeout(() => this.rest(), PARKING_MS);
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
  async #request(start: number, wantedEnd: number, retries: Retries, task: Task): Promise<Body | undefined> {
    const end = task.readsAll ? Infinity : wantedEnd;
    // Without the size, a reply to an open range cannot be told from the first part of one. That risk is
    // taken only to resume a download.
    const asksForAll = end === Infinity && (start === 0 || (this.size === null && retries.isFirstTry));
    if (this.#ranges === 'unusable') return this.#withoutRanges(task);
    if (asksForAll) {
      const response = await this.#endpoint.get(undefined, task);
      if (!this.#version.isInDoubt(validatorsOf(response))) return this.#whole(response, task);
      discard(response);
    }
    if (this.#ranges === 'proven') return this.#range(start, end, task);
    // Where the first reply left the size open, it may have been compressed. A short range will tell.
    if (this.size === null && start > 0) {
      const probe = await this.#firstRange(0, FIRST_REQUEST_BYTES, retries, task);
      if (!probe || probe.end > start) return probe;
      probe.close();
      return this.#range(start, end, task);
    }
    return this.#firstRange(start, end, retries, task);
  }

  /**
   * A browser may fail a Range request whose reply is compressed, just as if the network were down. So Range
   * is blamed if it fails again and again, the last time right after a plain request has worked.
   */
  async #firstRange(start: number, end: number, retries: Retries, task: Task): Promise<Body | undefined> {
    try {
      return await this.#range(start, end, task);
    } catch (error) {
      if (!isUnanswered(error) || retries.isFirstTry) throw error;
    }
    discard(await this.#endpoint.get(undefined, task));
    return this.#range(start, end, task).catch((error: unknown) => {
      if (isUnanswered(error)) return this.#withoutRanges(task);
      throw error;
    });
  }

  async #withoutRanges(task: Task): Promise<Body> {
    this.#ranges = 'unusable';
    return this.#whole(await this.#endpoint.get(undefined, task), task);
  }

  #whole(response: Response, task: Task, validators = validatorsOf(response)): Body {
    const size = sureLength(response);
    this.#learn(size, validators, response, task);
    this.seekCost = Infinity;
    return new Body(response, this.label, 0, size ?? Infinity);
  }

  async #range(start: number, end: number, task: Task): Promise<Body | undefined> {
    const response = await this.#endpoint.get(`bytes=${start}-${end < Infinity ? end - 1 : ''}`, task);
    if (response.status === RANGE_NOT_SATISFIABLE) {
      discard(response);
      if (start < (this.size ?? 0)) throw this.#changed(task);
      return undefined;
    }
    const validators = validatorsOf(response, { isRange: true });
    let isUsable = !this.#version.isInDoubt(validators);
    if (isUsable && response.status !== 206) return this.#whole(response, task, validators);

    // A page sees another origin's Content-Range only if that origin exposes it.
    const given = /^bytes (\d+)-(\d+)\/(\d+)?/.exec(response.headers.get('Content-Range') ?? '');
    const [first, stop] = given ? [Number(given[1]), Number(given[2]) + 1] : [start, end];
    // The positions of a compressed range may count compressed bytes.
    isUsable &&= !isCompressed(response) && first <= start && start < stop;
    if (isUsable && response.type === 'cors' && this.#ranges === 'unproven' && stop <= FIRST_REQUEST_BYTES) {
      isUsable = !(await wasDecoded(response, stop - first, this.label, task));
    }
    if (!isUsable) {
      discard(response);
      return this.#withoutRanges(task);
    }
    this.#learn(given?.[3] ? Number(given[3]) : null, validators, response, task);
    this.#ranges = 'proven';
    this.seekCost = REQUEST_COST_BYTES;
    return new Body(response, this.label, first, stop);
  }

  /** Notes the file's size and version, so that pieces of two versions are never mixed. */
  #learn(size: number | null, validators: Validators, response: Response, task: Task): void {
    this.size ??= size;
    if ((size === null || size === this.size) && this.#version.admit(validators)) return;
    discard(response);
    throw this.#changed(task);
  }

  #changed(task: Task): Error {
    return task.error('IO', `${this.label} changed on the server while it was being read`);
  }
}
