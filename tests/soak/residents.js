// What lives on between the jobs of a soak, as a server's state does. Each tensor is filled with a mark, which
// shows whether anything has written over it.
import assert from 'node:assert/strict';
import * as ht from 'halftensor';
import { anySize } from './workloads.js';

const MOST_SURVIVORS = 4000;
const CACHE_BYTES = 24 * 2 ** 20;
const LONGEST_HISTORY = 4 * 2 ** 20;
const TABLE_BYTES = 20 * 2 ** 20;

function marked(g, bytes) {
  const mark = g.below(256);
  return { mark, tensor: ht.full([bytes], mark, { dtype: 'uint8' }) };
}

function free({ mark, tensor }) {
  const ends = ht.scope(() => [tensor.min().item(), tensor.max().item()]);
  assert.deepEqual(ends, [mark, mark], 'a resident was overwritten');
  tensor.dispose();
}

export class Residents {
  /** Small results, which live for any time. */
  #survivors = [];
  /** Entries of any size, of which the oldest go when it is full. */
  #cache = [];
  /** It grows by being copied, as the keys of a language model do. */
  #history;
  /** Of one size. The new one is made before the old one goes. */
  #table;

  constructor(g) {
    this.#history = marked(g, 1);
    this.#table = marked(g, TABLE_BYTES);
  }

  #all() {
    return [...this.#survivors, ...this.#cache, this.#history, this.#table];
  }

  get count() {
    return this.#all().length;
  }

  change(g) {
    // From the middle of temporaries, so that it lands among them.
    this.#survivors.push(
      ht.scope(() => [marked(g, 2 ** 20), marked(g, anySize(g, 4096)), marked(g, 2 ** 20)][1]),
    );
    if (this.#survivors.length > MOST_SURVIVORS) free(this.#survivors.splice(g.below(MOST_SURVIVORS), 1)[0]);

    if (g.oneIn(3)) this.#cache.push(marked(g, anySize(g, 2 ** 22)));
    while (this.#cache.reduce((bytes, { tensor }) => bytes + tensor.size, 0) > CACHE_BYTES)
      free(this.#cache.shift());

    const [history, table] = [this.#history, this.#table];
    this.#history = marked(g, (history.tensor.size + anySize(g, 2 ** 16)) % LONGEST_HISTORY || 1);
    free(history);
    if (!g.oneIn(50)) return;
    this.#table = marked(g, TABLE_BYTES);
    free(table);
  }

  dispose() {
    this.#all().forEach(free);
  }
}
