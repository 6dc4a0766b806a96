import { refuse } from '../../core/checks.js';
import type { Task } from '../task.js';
import { quoteLocation } from '../text.js';
import { discard } from './body.js';
import { mayPass, networkError, statusError } from './failures.js';
import type { RequestOptions } from './options.js';

const REDIRECTS = [301, 302, 303, 307, 308];
/** As `fetch` allows. */
const MOST_REDIRECTS = 20;
export const RANGE_NOT_SATISFIABLE = 416;

/** Makes the requests for one URL. It remembers where a redirect led, and keeps secrets to their origin. */
export class Endpoint {
  readonly label: string;
  #destination: URL | undefined;

  constructor(
    private readonly url: URL,
    private readonly options: RequestOptions,
  ) {
    this.label = quoteLocation(url.href);
  }

  /** A successful reply, or one that says that `range` is beyond the file. */
  async get(range: string | undefined, task: Task): Promise<Response> {
    const destination = this.#destination;
    try {
      return await this.#follow(destination ?? this.url, range, task);
    } catch (error) {
      task.throwIfAborted();
      // A signed URL expires, and a page may see that only as a failure of the network.
      this.#destination = undefined;
      if (!destination || mayPass(error)) throw error;
      return this.#follow(this.url, range, task);
    }
  }

  async #follow(start: URL, range: string | undefined, task: Task): Promise<Response> {
    const { headers, fetch: ownFetch } = this.options;
    // `fetch` would take every header but Authorization along to another origin. A caller's own may add a
    // token to whatever it is asked for, so it is never asked for another origin.
    let followsByHand = !ownFetch && Object.keys(headers).length > 0;
    let url = start;
    for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
      const response = await this.#send(url, range, followsByHand ? 'manual' : 'follow', task);
      const { ok, status, type, redirected } = response;
      if (ok || (range && status === RANGE_NOT_SATISFIABLE)) {
        if (redirected && response.url) url = new URL(response.url);
        const mayGoThere = !ownFetch || url.origin === this.url.origin;
        if (url !== start && mayGoThere) this.#destination = url;
        return response;
      }
      discard(response);
      const location = followsByHand && REDIRECTS.includes(status) && response.headers.get('Location');
      if (location) url = this.#resolve(location, url, task);
      // A page is not told where a redirect leads.
      else if (type === 'opaqueredirect') followsByHand = false;
      else throw statusError(response, this.label, task);
    }
    throw task.error('IO', `cannot fetch ${this.label}: it redirects more than ${MOST_REDIRECTS} times`);
  }

  #resolve(location: string, base: URL, task: Task): URL {
    const url = URL.canParse(location, base) ? new URL(location, base) : undefined;
    if (url && /^https?:$/.test(url.protocol)) return url;
    throw task.error('IO', `cannot fetch ${this.label}: it redirects to something other than an HTTP URL`);
  }

  async #send(url: URL, range: string | undefined, redirect: RequestRedirect, task: Task): Promise<Response> {
    const { headers, fetch: send = fetch } = this.options;
    // The response may outlive this call, so the call's own signal must not be tied to it.
    const controller = new AbortController();
    const init: RequestInit = {
      headers: { ...(url.origin === this.url.origin && headers), ...(range && { range }) },
      redirect,
      signal: controller.signal,
      // Chromium's cache lets one request at a time use a URL's entry.
      ...(range && { cache: 'no-store' }),
    };
    const sending = (async () => send(url.href, init))().catch((error: unknown) => {
      throw networkError(task, `cannot fetch ${this.label}`, error);
    });
    try {
      const response = await task.receive(sending);
      if (response?.body === null || typeof response?.body?.getReader === 'function') return response;
      return refuse(task.op, 'what fetch gives', 'a standard Response', response);
    } catch (error) {
      controller.abort();
      throw error;
    }
  }
}
