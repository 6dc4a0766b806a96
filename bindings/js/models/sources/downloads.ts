// A server's files, read through the cache.
import { TensorError } from '../../index.js';
import { collect } from '../../io/bytes/chunks.js';
import type { ByteSource } from '../../io/bytes/source.js';
import { mapConcurrently } from '../../io/concurrent.js';
import type { Task } from '../../io/task.js';
import { printable, quote } from '../../io/text.js';
import { type CachedFile, StorageFailure } from './cache/cached-file.js';
import { ModelCache } from './cache/model-cache.js';
import type { Origin, RemoteFile } from './origin.js';
import type { Place } from './place.js';
import { platform } from './platform.js';
import type { SourceOptions } from './types.js';
import { isWebPage, TELLING_BYTES } from './web-page.js';

/** How much of a file is checked at every load: its header, and all of most texts. */
const HEAD_BYTES = 2 ** 24;

interface Entry {
  readonly path: string;
  readonly remote: RemoteFile;
  readonly cached: CachedFile;
  /** `'kept'` is whole since an earlier load. `'unkept'` is read from the server, since the cache cannot take it. */
  state: 'unready' | 'kept' | 'downloaded' | 'unkept';
  connection?: Promise<ByteSource>;
}

export class Downloads implements Place {
  readonly label: string;
  readonly #cache: ModelCache;
  readonly #entries = new Map<string, Entry>();
  #loaded = 0;
  #total: number | null = 0;

  constructor(
    private readonly origin: Origin,
    private readonly onProgress: SourceOptions['onProgress'],
    private readonly task: Task,
  ) {
    this.label = origin.label;
    this.#cache = new ModelCache(platform.store, origin.cacheKey, task);
  }

  async attempt<T>(load: () => Promise<T>): Promise<T> {
    await this.origin.start(await this.#cache.snapshots());
    let hasLoaded = false;
    try {
      const result = await load().catch(async (error: unknown) => {
        if (await this.#findDamage(error)) return load();
        throw error;
      });
      hasLoaded = true;
      return result;
    } finally {
      const entries = [...this.#entries.values()];
      await Promise.allSettled(entries.map(async ({ connection }) => (await connection)?.close?.()));
      const isProven = hasLoaded && entries.every(({ state }) => state !== 'unkept');
      // A cache that cannot be written fails no load.
      if (entries.length > 0) await this.#cache.keep(this.origin.snapshot, isProven).catch(() => {});
    }
  }

  async list(): Promise<readonly string[] | undefined> {
    return this.origin.list();
  }

  async prepare(paths: readonly string[]): Promise<void> {
    const entries = (await mapConcurrently(paths, (path) => this.#entry(path))).filter(
      (entry): entry is Entry => entry?.state === 'unready',
    );
    const sizes = await mapConcurrently(entries, async (entry) => {
      await this.#inspect(entry);
      return entry.cached.gap ? (entry.remote.size ?? (await this.#connect(entry)).size) : 0;
    });
    for (const size of sizes) this.#total = size === null || this.#total === null ? null : this.#total + size;
    const lacking = entries.filter(({ state }) => state === 'unready');
    if (lacking.length === 0) return;
    const counted = lacking.map(({ cached }) => cached.keptBytes);
    this.#advance(counted.reduce((sum, bytes) => sum + bytes));
    for (const [at, entry] of lacking.entries()) {
      await this.#complete(entry, (keptBytes) => {
        if (keptBytes <= counted[at]) return;
        this.#advance(keptBytes - counted[at]);
        counted[at] = keptBytes;
      });
    }
    if (this.#total !== null) return;
    this.#total = this.#loaded;
    this.#advance(0);
  }

  async open(path: string): Promise<ByteSource | undefined> {
    const entry = await this.#entry(path);
    if (entry?.state === 'unready') await this.#inspect(entry);
    if (entry?.state === 'unready') await this.#complete(entry, () => {});
    return entry?.state === 'unkept' ? this.#connect(entry) : entry?.cached.source();
  }

  async #entry(path: string): Promise<Entry | undefined> {
    const remote = await this.origin.describe(path);
    if (remote && !this.#entries.has(path)) {
      const cached = this.#cache.file(remote, `${quote(path)} of ${printable(this.label)}`);
      this.#entries.set(path, { path, remote, cached, state: 'unready' });
    }
    return this.#entries.get(path);
  }

  async #inspect(entry: Entry): Promise<void> {
    await entry.cached.scan();
    await entry.cached.check(HEAD_BYTES, this.task);
    if (!entry.cached.gap) entry.state = 'kept';
  }

  #connect(entry: Entry): Promise<ByteSource> {
    return (entry.connection ??= this.origin.connect(entry.path).then(async (source) => {
      const { size } = entry.remote;
      if (size === null || source.size === null || source.size === size) return source;
      await source.close?.();
      throw this.task.error(
        'IO',
        `the server sent ${source.size} bytes for ${source.label}, which has ${size}`,
      );
    }));
  }

  /** Downloads what the cache lacks of a file, and tells `report` how much of it there is. */
  #complete(entry: Entry, report: (keptBytes: number) => void): Promise<void> {
    const { cached, remote } = entry;
    return this.#cache.exclusively(entry.path, async () => {
      // Another load may have done it meanwhile.
      await cached.scan();
      let kept = cached.keptBytes;
      report(kept);
      try {
        while (cached.gap) {
          const wasBegun = kept > 0;
          const source = await this.#connect(entry);
          await cached.fillGap(source, remote.size ?? source.size, this.task, (bytes) =>
            report((kept += bytes)),
          );
          if (cached.gap || (await this.#hasDigest(entry))) continue;
          await cached.remove();
          kept = 0;
          if (!wasBegun) throw this.task.error('IO', `the download of ${source.label} has the wrong SHA-256`);
        }
        await cached.removeDamaged();
        entry.state = 'downloaded';
      } catch (error) {
        if (!(error instanceof StorageFailure)) throw error;
        await cached.remove();
        entry.state = 'unkept';
      }
    });
  }

  async #hasDigest({ cached, remote }: Entry): Promise<boolean> {
    const hash = remote.sha256 && platform.sha256?.();
    if (!hash) return true;
    for await (const chunk of cached.source().chunks(0, Infinity, this.task)) {
      hash.update(chunk);
      this.task.throwIfAborted();
    }
    return hash.digest('hex') === remote.sha256;
  }

  /** Whether the cache may be why a load failed. If so, the next one downloads what is wrong in it. */
  async #findDamage(error: unknown): Promise<boolean> {
    if (!(error instanceof TensorError) || !['FORMAT', 'IO'].includes(error.code)) return false;
    let isDamaged = false;
    for (const entry of this.#entries.values()) {
      if (entry.state !== 'kept' && entry.state !== 'downloaded') continue;
      const isSuspect = error.code === 'FORMAT' && entry.state === 'kept';
      if ((await entry.cached.check(Infinity, this.task)) && !(isSuspect && (await this.#dropIfWrong(entry))))
        continue;
      entry.state = 'unready';
      isDamaged = true;
    }
    return isDamaged;
  }

  /** A proxy's page may have been stored in place of the file. Its head tells, at little cost. */
  async #dropIfWrong(entry: Entry): Promise<boolean> {
    try {
      const original = await this.#connect(entry);
      if (await entry.cached.agreesWith(original, HEAD_BYTES, this.task)) return false;
      // While the proxy is still in the way, every sound file would seem wrong.
      if (isWebPage(await collect(original.chunks(0, TELLING_BYTES, this.task)))) return false;
    } catch {
      this.task.throwIfAborted();
      return false;
    }
    await entry.cached.remove();
    return true;
  }

  #advance(bytes: number): void {
    this.#loaded += bytes;
    const { onProgress } = this;
    onProgress?.({ stage: 'download', loaded: this.#loaded, total: this.#total });
  }
}
