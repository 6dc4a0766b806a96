import type { Task } from './task.js';

const WIDTH = 6;

/**
 * Maps `items` a few at a time, which hides the latency of small requests. After a failure it waits
 * for the calls under way, so that the caller can release all that they opened.
 */
export async function mapConcurrently<T, R>(items: readonly T[], map: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const failures: unknown[] = [];
  const queue = items.entries();
  const work = async (): Promise<void> => {
    for (const [index, item] of queue) {
      if (failures.length > 0) return;
      results[index] = await map(item);
    }
  };
  const workers = Array.from({ length: Math.min(WIDTH, items.length) }, work);
  await Promise.all(workers.map((worker) => worker.catch((error: unknown) => failures.push(error))));
  if (failures.length > 0) throw failures[0];
  return results;
}

/** Lets calls at something one at a time, in the order in which they ask. */
export class Turns {
  #last: Promise<unknown> = Promise.resolve();
  #count = 0;

  /** No call has its turn or waits for one. */
  get isIdle(): boolean {
    return this.#count === 0;
  }

  /** Waits for the call's turn, unless it is cancelled. Gives the function that ends the turn. */
  async take(task: Task): Promise<() => void> {
    const before = this.#last;
    let pass!: () => void;
    const own = new Promise<void>((resolve) => (pass = resolve));
    this.#last = before.then(() => own);
    this.#count++;
    const end = (): void => {
      this.#count--;
      pass();
    };
    try {
      await task.race(before);
      return end;
    } catch (error) {
      end();
      throw error;
    }
  }
}
