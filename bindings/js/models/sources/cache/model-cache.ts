import { collect } from '../../../io/bytes/chunks.js';
import { Turns } from '../../../io/concurrent.js';
import { loadChecksum } from '../../../io/formats/checksum.js';
import type { Task } from '../../../io/task.js';
import type { RemoteFile, Snapshot } from '../origin.js';
import { CachedFile } from './cached-file.js';
import type { Shelf, Store } from './store.js';

const SNAPSHOTS = 'snapshots';
/** Of their record. Releases share a cache, and each takes a record that it cannot read for none. */
const VERSION = 1;

interface Kept {
  readonly snapshot: Snapshot;
  /** It has yet to load. It is kept only so that its files are removed when the next takes its place. */
  readonly isTrial: boolean;
}

const versionsOf = ({ snapshot }: Kept): string[] =>
  snapshot.files.flatMap(([, file]) => file?.version ?? []);

const busy = new Map<string, Turns>();

/** What is kept of one model: versions of its files, and a snapshot for each revision. */
export class ModelCache {
  constructor(
    private readonly store: Store,
    private readonly model: string,
    private readonly task: Task,
  ) {}

  file({ version }: RemoteFile, label: string): CachedFile {
    return new CachedFile(this.#shelf(version), label);
  }

  /** Lets one load of this program at a time work on something, so that two do not both download it. */
  async exclusively<T>(what: string, work: () => Promise<T>): Promise<T> {
    const key = `${this.model}\n${what}`;
    const turns = busy.get(key) ?? new Turns();
    busy.set(key, turns);
    let endTurn;
    try {
      endTurn = await turns.take(this.task);
      return await work();
    } finally {
      endTurn?.();
      if (turns.isIdle) busy.delete(key);
    }
  }

  /** Those that may stand in for the server. */
  async snapshots(): Promise<Snapshot[]> {
    return (await this.#records()).filter(({ isTrial }) => !isTrial).map(({ snapshot }) => snapshot);
  }

  /**
   * Keeps a revision's snapshot, and removes the files that no snapshot has any more.
   * @param isProven Whether it has loaded, and is all stored. Only then does it replace one that works offline.
   */
  async keep(snapshot: Snapshot, isProven: boolean): Promise<void> {
    const before = await this.#records();
    const isOther = (record: Kept): boolean => record.snapshot.revision !== snapshot.revision;
    const staying = before.filter((record) => isOther(record) || !(isProven || record.isTrial));
    const after = [...staying, { snapshot, isTrial: !staying.every(isOther) }];
    if (JSON.stringify(after) === JSON.stringify(before)) return;
    const json = JSON.stringify({ version: VERSION, records: after });
    await this.#shelf(SNAPSHOTS).put(
      SNAPSHOTS,
      new TextEncoder().encode(`${await checksumOf(json)}\n${json}`),
    );
    const needed = new Set(after.flatMap(versionsOf));
    for (const version of before.flatMap(versionsOf)) {
      if (!needed.has(version)) await this.#shelf(version).clear();
    }
  }

  /** None if they are missing or damaged. */
  async #records(): Promise<Kept[]> {
    try {
      const source = await this.#shelf(SNAPSHOTS).open(SNAPSHOTS, this.task);
      const bytes = await collect(source.chunks(0, Infinity, this.task)).finally(() => source.close?.());
      const [checksum, json] = new TextDecoder().decode(bytes).split('\n');
      const { version, records } = JSON.parse(json);
      return version === VERSION && checksum === (await checksumOf(json)) ? records : [];
    } catch {
      return [];
    }
  }

  #shelf(group: string): Shelf {
    return this.store.shelf(this.model, group);
  }
}

async function checksumOf(text: string): Promise<string> {
  return String((await loadChecksum())(new TextEncoder().encode(text)));
}
