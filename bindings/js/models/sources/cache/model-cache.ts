import { collect } from '../../../io/bytes/chunks.js';
import { Turns } from '../../../io/concurrent.js';
import { loadChecksum } from '../../../io/formats/checksum.js';
import type { Task } from '../../../io/task.js';
import type { RemoteFile, Snapshot } from '../origin.js';
import { CachedFile } from './cached-file.js';
import type { Shelf, Store } from './store.js';

const SNAPSHOTS = 'snapshots';

const groupsOf = ({ files }: Snapshot): string[] => files.flatMap(([, file]) => file?.version ?? []);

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

  /** None if they are missing or damaged. */
  async snapshots(): Promise<Snapshot[]> {
    try {
      const source = await this.#shelf(SNAPSHOTS).open(SNAPSHOTS, this.task);
      const bytes = await collect(source.chunks(0, Infinity, this.task)).finally(() => source.close?.());
      const [checksum, json] = new TextDecoder().decode(bytes).split('\n');
      return checksum === (await checksumOf(json)) ? JSON.parse(json) : [];
    } catch {
      return [];
    }
  }

  /** Keeps a revision's snapshot. If it `replaces` an earlier one, the files that only that one had are removed. */
  async keep(snapshot: Snapshot, { replaces }: { replaces: boolean }): Promise<void> {
    const all = await this.snapshots();
    const earlier = all.find(({ revision }) => revision === snapshot.revision);
    if (earlier && (!replaces || JSON.stringify(earlier) === JSON.stringify(snapshot))) return;
    const kept = [...all.filter((other) => other !== earlier), snapshot];
    const json = JSON.stringify(kept);
    await this.#shelf(SNAPSHOTS).put(
      SNAPSHOTS,
      new TextEncoder().encode(`${await checksumOf(json)}\n${json}`),
    );
    const needed = new Set(kept.flatMap(groupsOf));
    for (const group of earlier ? groupsOf(earlier) : []) {
      if (!needed.has(group)) await this.#shelf(group).clear();
    }
  }

  #shelf(group: string): Shelf {
    return this.store.shelf(this.model, group);
  }
}

async function checksumOf(text: string): Promise<string> {
  return String((await loadChecksum())(new TextEncoder().encode(text)));
}
