import type { Task } from '../task.js';
import type { ByteSource } from './source.js';

/** Far below the 256 descriptors that some systems allow a process. */
export const MOST_OPEN_SOURCES = 32;

/** Lets any number of sources be read, with few of them holding a descriptor or a connection. */
export class SourcePool {
  /** How many reads each open source has under way. The one used longest ago comes first. */
  readonly #open = new Map<ByteSource, number>();
  readonly #waiting: (() => void)[] = [];

  /** Takes in a source that has just been opened, and gives what to read it through. */
  async add(source: ByteSource, task: Task): Promise<ByteSource> {
    const enter = (reading: Task): Promise<void> => this.#enter(source, reading);
    const leave = (): void => this.#leave(source);
    try {
      await enter(task);
    } catch (error) {
      await source.close?.();
      throw error;
    }
    leave();
    const readInto = source.readInto?.bind(source);
    return {
      label: source.label,
      get size() {
        return source.size;
      },
      get seekCost() {
        return source.seekCost;
      },
      async *chunks(start, end, reading) {
        await enter(reading);
        try {
          yield* source.chunks(start, end, reading);
        } finally {
          leave();
        }
      },
      readInto:
        readInto &&
        (async (target, position, reading) => {
          await enter(reading);
          return readInto(target, position, reading).finally(leave);
        }),
      close: () => source.close?.(),
    };
  }

  async #enter(source: ByteSource, task: Task): Promise<void> {
    const open = this.#open;
    let idle: ByteSource | undefined;
    while (!open.has(source) && open.size >= MOST_OPEN_SOURCES) {
      idle = [...open].find(([, reads]) => reads === 0)?.[0];
      if (idle) open.delete(idle);
      else await task.race(new Promise<void>((resolve) => this.#waiting.push(resolve)));
    }
    const reads = open.get(source) ?? 0;
    open.delete(source);
    open.set(source, reads + 1);
    await idle?.rest?.();
  }

  #leave(source: ByteSource): void {
    const reads = this.#open.get(source)! - 1;
    this.#open.set(source, reads);
    if (reads === 0) for (const wake of this.#waiting.splice(0)) wake();
  }
}
