import { mix } from '../../api/ops/support/arrays.js';

/** The choices of one case, which its seed and number fix, so that any case can be replayed alone. */
export class Random {
  #state;

  constructor(seed, index) {
    this.#state = mix(mix(seed) + mix(index ^ 0x5bd1e995));
  }

  below(count) {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    return mix(this.#state) % count;
  }

  between(low, high) {
    return low + this.below(high - low + 1);
  }

  oneIn(count) {
    return this.below(count) === 0;
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  list(length, make) {
    const items = [];
    for (let i = 0; i < length; i++) items.push(make(i));
    return items;
  }

  shuffled(items) {
    const left = [...items];
    return this.list(left.length, () => left.splice(this.below(left.length), 1)[0]);
  }
}
