import { type Tensor, zeros } from '../../index.js';

/** The types that keys and values can be kept in. */
export type CacheDType = 'float32' | 'float16' | 'bfloat16';

const LEAST_CAPACITY = 128;

/** The keys and values of the tokens that a decoder has read. It grows as they come. */
export class Cache {
  /** Only what every layer has stored, so a reading that is given up leaves it right. */
  readonly tokens: number[] = [];
  /** Each layer's keys and then its values, as `[1, heads, capacity, size]`. */
  readonly #stores: Tensor[] = [];

  constructor(
    readonly dtype: CacheDType,
    readonly maxTokens: number,
  ) {}

  /** Forgets all from where `prompt` differs. Its last token is always read again, for the logits. */
  keepPrefixOf(prompt: readonly number[]): void {
    const { tokens } = this;
    tokens.length = prompt.findIndex((id, index) => id !== tokens[index] || index === prompt.length - 1);
  }

  /** Stores a layer's keys and values for the `count` tokens being read, and gives views of all so far. Call it in a scope. */
  extend(layer: number, count: number, keys: Tensor, values: Tensor): [keys: Tensor, values: Tensor] {
    return [this.#extend(2 * layer, count, keys), this.#extend(2 * layer + 1, count, values)];
  }

  #extend(index: number, count: number, fresh: Tensor): Tensor {
    const start = this.tokens.length;
    const end = start + count;
    let store = this.#stores[index];
    if (!store || store.shape[2] < end) {
      // Growing by half copies each value twice in all, and leaves at most a third unused.
      const capacity = Math.min(Math.max(Math.ceil(1.5 * end), LEAST_CAPACITY), this.maxTokens);
      const [, heads, , size] = fresh.shape;
      const larger = zeros([1, heads, capacity, size], { dtype: this.dtype });
      if (store) larger.narrow(2, 0, start).copyFrom(store.narrow(2, 0, start));
      store?.dispose();
      store = this.#stores[index] = larger.keep();
    }
    store.narrow(2, start, count).copyFrom(fresh);
    return store.narrow(2, 0, end);
  }

  dispose(): void {
    for (const store of this.#stores) store.dispose();
  }
}

/** Lends each generation a cache: that of the last one, or a new one if that is in use. */
export class Caches {
  #idle: Cache | undefined;
  /** Held weakly, so that the cache of a generation that was dropped unfinished can be collected. */
  readonly #lent = new Set<WeakRef<Cache>>();

  constructor(
    readonly dtype: CacheDType,
    readonly maxTokens: number,
  ) {}

  borrow(): { cache: Cache; giveBack: () => void } {
    const cache = this.#idle ?? new Cache(this.dtype, this.maxTokens);
    const loan = new WeakRef(cache);
    this.#idle = undefined;
    this.#lent.add(loan);
    const giveBack = () => {
      this.#lent.delete(loan);
      this.#idle?.dispose();
      this.#idle = cache;
    };
    return { cache, giveBack };
  }

  dispose(): void {
    this.#idle?.dispose();
    for (const loan of this.#lent) loan.deref()?.dispose();
  }
}
