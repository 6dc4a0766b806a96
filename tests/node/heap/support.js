import { inNode } from '../../support/child.js';

/**
 * Runs `work(ht, { collect, failureOf })` on a heap of its own.
 * @param {Function} work Travels as text, so it sees no outer variable.
 * @param {object} [options] For `init`.
 */
export function onNewHeap(work, options = { threads: 1 }) {
  /** Finalizers run in a later task, and one may make more garbage. */
  async function collect() {
    for (let round = 0; round < 5; round++) {
      globalThis.gc();
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  }

  function failureOf(call) {
    try {
      call();
      return null;
    } catch ({ code, message }) {
      return { code, message };
    }
  }

  const source = `async (ht, options) => {
    await ht.init(options);
    return (${work})(ht, { collect: ${collect}, failureOf: ${failureOf} });
  }`;
  return inNode(source, { input: options, flags: ['--expose-gc'] });
}
