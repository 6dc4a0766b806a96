// A repository on huggingface.co. One request tells its commit and its files, and all are then read at that commit.
import { isOptions } from '../../core/checks.js';
import { TensorError } from '../../index.js';
import { collect } from '../../io/bytes/chunks.js';
import type { ByteSource } from '../../io/bytes/source.js';
import { Body } from '../../io/http/body.js';
import { Endpoint } from '../../io/http/endpoint.js';
import { Retries } from '../../io/http/failures.js';
import { moveCredentials, type RequestOptions } from '../../io/http/options.js';
import { HttpSource } from '../../io/http/source.js';
import { innerPath } from '../../io/paths.js';
import type { Task } from '../../io/task.js';
import { quote, quoteLocation } from '../../io/text.js';
import { HUB, type HubAddress } from './hub-address.js';
import { impatiently } from './impatience.js';
import type { Origin, RemoteFile, Snapshot } from './origin.js';
import type { HubSettings } from './platform.js';

const MOST_LISTING_BYTES = 2 ** 26;

/** A file in the hub's listing. A mirror may give only its name. */
interface Sibling {
  readonly rfilename: string;
  readonly size?: number;
  readonly blobId?: string;
  readonly lfs?: { readonly sha256?: string };
}

function snapshotOf(listing: string, revision: string): Snapshot | undefined {
  let sha, siblings;
  try {
    ({ sha, siblings } = JSON.parse(listing));
  } catch {
    return undefined;
  }
  if (typeof sha !== 'string' || !/^\w+$/.test(sha) || !Array.isArray(siblings)) return undefined;
  const files = (siblings as Sibling[])
    .filter((file) => isOptions(file) && typeof file.rfilename === 'string' && innerPath(file.rfilename))
    .map(({ rfilename, size, blobId, lfs }) => {
      const sha256 = lfs?.sha256;
      const file = { version: `${rfilename}\n${sha256 ?? blobId ?? sha}`, size: size ?? null, sha256 };
      return [rfilename, file] as const;
    });
  return { revision, commit: sha, files };
}

export class Hub implements Origin {
  readonly label: string;
  readonly cacheKey: string;
  snapshot: Snapshot;
  readonly #request: RequestOptions;

  constructor(
    private readonly address: HubAddress,
    private readonly settings: HubSettings & { readonly token: string | undefined },
    fetch: RequestOptions['fetch'],
    private readonly task: Task,
  ) {
    const { name, folder, revision = 'main' } = address;
    this.label = `${name}/${folder}`.slice(0, -1);
    this.cacheKey = name;
    this.snapshot = { revision, files: [] };
    if (!/^https?:/i.test(settings.endpoint) || !URL.canParse(settings.endpoint)) {
      throw task.error('ARGUMENT', `HF_ENDPOINT must be a URL such as ${HUB}`);
    }
    const token = settings.token?.trim();
    if (token && /[^!-~]/.test(token)) {
      throw task.error('ARGUMENT', 'the token has a space or a character that no token has');
    }
    this.#request = { headers: token ? { authorization: `Bearer ${token}` } : {}, fetch };
  }

  async start(kept: readonly Snapshot[]): Promise<void> {
    const { revision } = this.snapshot;
    const known = kept.find((snapshot) => snapshot.revision === revision || snapshot.commit === revision);
    // A commit never changes.
    const isSettled = known?.commit === revision || this.settings.isOffline;
    if (!known) this.snapshot = await this.#askUntilAnswered();
    else if (isSettled) this.snapshot = { ...known, revision };
    else this.snapshot = (await impatiently(this.task, (task) => this.#ask(task))) ?? known;
  }

  list(): string[] {
    const { folder } = this.address;
    return this.snapshot.files.flatMap(([path]) =>
      path.startsWith(folder) ? path.slice(folder.length) : [],
    );
  }

  describe(path: string): RemoteFile | undefined {
    return this.snapshot.files.find(([listed]) => listed === this.address.folder + path)?.[1] ?? undefined;
  }

  async connect(path: string): Promise<ByteSource> {
    const { name, folder } = this.address;
    this.#requireNetwork(`${quote(path)} of ${quote(name)}`);
    const escaped = (folder + path).split('/').map(encodeURIComponent).join('/');
    const url = new URL(`${this.settings.endpoint}/${name}/resolve/${this.snapshot.commit}/${escaped}`);
    return HttpSource.open(url, this.#request, this.task).catch((error: unknown) => {
      throw this.#advised(error, 'the file has been removed, or a mirror lacks it');
    });
  }

  async #ask(task: Task): Promise<Snapshot> {
    const { revision } = this.snapshot;
    const path = `api/models/${this.address.name}/revision/${encodeURIComponent(revision)}?blobs=true`;
    const url = new URL(`${this.settings.endpoint}/${path}`);
    const endpoint = new Endpoint(...moveCredentials(url, this.#request));
    const body = new Body(await endpoint.get(undefined, task), endpoint.label);
    const bytes = await collect(body.chunks(0, MOST_LISTING_BYTES, task)).finally(() => body.close());
    const snapshot = snapshotOf(new TextDecoder().decode(bytes), revision);
    if (snapshot) return snapshot;
    const cause = 'a proxy or a login page may stand in the way';
    throw task.error('IO', `${quoteLocation(url.href)} did not answer with a model's files; ${cause}`);
  }

  async #askUntilAnswered(): Promise<Snapshot> {
    const { name } = this.address;
    const { revision } = this.snapshot;
    this.#requireNetwork(`the revision ${quote(revision)} of ${quote(name)}`);
    const missing = `the hub has no model ${quote(name)} with the revision ${quote(revision)}; for a folder, write "./${name}"`;
    for (const retries = new Retries(this.task); ;) {
      try {
        return await this.#ask(this.task);
      } catch (error) {
        await retries.after(error).catch((last: unknown) => Promise.reject(this.#advised(last, missing)));
      }
    }
  }

  #requireNetwork(what: string): void {
    if (!this.settings.isOffline) return;
    throw this.task.error('IO', `${what} is missing from the cache or damaged, and HF_HUB_OFFLINE is set`);
  }

  /** The hub answers 401, not 404, to a stranger who asks for a model that does not exist. */
  #advised(error: unknown, ifNotFound: string): unknown {
    if (!(error instanceof TensorError) || error.code !== 'IO') return error;
    const hasToken = 'authorization' in this.#request.headers;
    const giveToken = 'pass the option token, or in Node set HF_TOKEN';
    const terms = `accept its terms at ${HUB}/${this.address.name}`;
    const advice: Record<number, string> = {
      401: hasToken
        ? 'the token was refused; check that it is valid, and that the name is right'
        : `the name may be mistyped; if the model is private or gated, ${giveToken}`,
      403: `if the model is gated, ${terms}, and ${hasToken ? 'let the token read gated models' : giveToken}`,
      404: ifNotFound,
      429: `the hub limits requests, so try again later${hasToken ? '' : `; for a higher limit, ${giveToken}`}`,
    };
    const { status, message, cause } = error;
    const added = status === undefined ? 'the cache lacks it too' : advice[status];
    return added
      ? new TensorError('IO', `${message}; ${added}`, { status, ...(cause ? { cause } : {}) })
      : error;
  }
}
