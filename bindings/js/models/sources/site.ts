// Files under a URL on any server. It cannot be listed, so each file is asked for its version.
import { TensorError } from '../../index.js';
import { collect } from '../../io/bytes/chunks.js';
import { memorySource } from '../../io/bytes/local.js';
import type { ByteSource } from '../../io/bytes/source.js';
import { loadChecksum } from '../../io/formats/checksum.js';
import { discard } from '../../io/http/body.js';
import { Endpoint } from '../../io/http/endpoint.js';
import { mayPass } from '../../io/http/failures.js';
import { moveCredentials, type RequestOptions } from '../../io/http/options.js';
import { FIRST_REQUEST_BYTES, HttpSource } from '../../io/http/source.js';
import { fileNameOf } from '../../io/paths.js';
import type { Task } from '../../io/task.js';
import { impatiently } from './impatience.js';
import type { Origin, RemoteFile, Snapshot } from './origin.js';
import { isWebPage } from './web-page.js';

const CONFIG = 'config.json';

type Asked = { readonly file: RemoteFile; readonly source: ByteSource } | undefined;

/** The query counts, since it may choose the file. */
export function cacheKeyOf({ origin, pathname, search }: URL): string {
  return origin + pathname.replace(/\/+$/, '') + search;
}

export class Site implements Origin {
  readonly label: string;
  readonly cacheKey: string;
  readonly #request: RequestOptions;
  readonly #asked = new Map<string, Promise<Asked>>();
  #files = new Map<string, RemoteFile | null>();
  #isReachable = true;

  /** @param isFile Whether the URL is that of a file, and not of a folder. */
  constructor(
    private readonly url: URL,
    private readonly isFile: boolean,
    fetch: RequestOptions['fetch'],
    private readonly task: Task,
  ) {
    this.label = url.origin + url.pathname;
    this.cacheKey = cacheKeyOf(url);
    this.#request = { headers: {}, fetch };
  }

  get snapshot(): Snapshot {
    return { revision: '', files: [...this.#files] };
  }

  async start([kept]: readonly Snapshot[]): Promise<void> {
    this.#files = new Map(kept?.files);
    const path = kept?.files.find(([, file]) => file)?.[0];
    if (path === undefined) return;
    const { fetch: send = fetch } = this.#request;
    // Offline, a browser's own cache might answer.
    const request: RequestOptions = {
      headers: {},
      fetch: (url, init) => send(url, { ...init, cache: 'no-store' }),
    };
    const endpoint = new Endpoint(...moveCredentials(this.#urlOf(path), request));
    const answers = async (task: Task): Promise<boolean> => {
      try {
        discard(await endpoint.get(undefined, task));
      } catch (error) {
        if (mayPass(error) || statusOf(error) === undefined) throw error;
      }
      return true;
    };
    this.#isReachable = (await impatiently(this.task, answers)) ?? false;
  }

  list(): undefined {
    return undefined;
  }

  async describe(path: string): Promise<RemoteFile | undefined> {
    if (this.#isReachable || !this.#files.has(path)) {
      this.#files.set(path, (await this.#askOnce(path))?.file ?? null);
    }
    return this.#files.get(path) ?? undefined;
  }

  async connect(path: string): Promise<ByteSource> {
    const asked = await this.#askOnce(path);
    if (asked && asked.file.version === this.#files.get(path)?.version) return asked.source;
    throw this.task.error(
      'IO',
      `the files of ${this.label} changed on the server while they were being read`,
    );
  }

  #urlOf(path: string): URL {
    const url = new URL(this.url);
    if (this.isFile && path === fileNameOf(url)) return url;
    const folder = url.pathname.replace(this.isFile ? /[^/]*$/ : /\/*$/, this.isFile ? '' : '/');
    url.pathname = folder + path.split('/').map(encodeURIComponent).join('/');
    return url;
  }

  #askOnce(path: string): Promise<Asked> {
    if (!this.#asked.has(path)) this.#asked.set(path, this.#ask(path));
    return this.#asked.get(path)!;
  }

  async #ask(path: string): Promise<Asked> {
    const { task } = this;
    let source;
    try {
      source = await HttpSource.open(this.#urlOf(path), this.#request, task);
    } catch (error) {
      if (await this.#meansAbsent(statusOf(error), path)) return undefined;
      throw error;
    }
    const head = await collect(source.chunks(0, FIRST_REQUEST_BYTES, task)).finally(() => source.close());
    // A development server answers every unknown path with the application's page.
    if (!this.isFile && isWebPage(head)) return undefined;
    const isWhole = head.length < FIRST_REQUEST_BYTES;
    const size = isWhole ? head.length : source.size;
    // Where nothing tells that a file is as it was, it counts as new.
    const stamp = isWhole ? '' : (source.stamp ?? Math.random());
    const file = { version: `${path}\n${size} ${(await loadChecksum())(head)} ${stamp}`, size };
    return { file, source: isWhole ? { ...memorySource(head), label: source.label } : source };
  }

  async #meansAbsent(status: number | undefined, path: string): Promise<boolean> {
    if (this.isFile) return false;
    // A bucket that may not be listed answers 403 for what it lacks.
    if (status === 403) return path !== CONFIG && (await this.describe(CONFIG)) !== undefined;
    return status === 404 || status === 410;
  }
}

function statusOf(error: unknown): number | undefined {
  return error instanceof TensorError ? error.status : undefined;
}
