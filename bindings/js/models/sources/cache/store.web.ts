// Downloads in the browser's Cache Storage, which pages and Workers share: one cache for each model.
import { blobSource } from '../../../io/bytes/local.js';
import type { Store } from './store.js';

const PREFIX = 'halftensor/models:';
/** Keys must be HTTP URLs. They are never fetched. */
const KEY_BASE = 'https://halftensor.invalid/';

export const store: Store = {
  shelf(model, group) {
    // `caches` is missing from an insecure page, and throws in a sandboxed one.
    const cache = async (): Promise<Cache> => caches.open(PREFIX + model);
    const keyOf = (name: string): string => `${KEY_BASE}${encodeURIComponent(group)}?${name}`;
    let last: { name: string; blob: Blob } | undefined;
    return {
      async list() {
        const keys = await cache()
          .then((opened) => opened.keys(keyOf(''), { ignoreSearch: true }))
          .catch(() => []);
        return keys.map(({ url }) => new URL(url).search.slice(1));
      },
      async open(name) {
        // Many small tensors lie in one entry, and an engine may copy all of it to make a Blob.
        if (last?.name !== name) {
          const response = await (await cache()).match(keyOf(name));
          if (!response) throw new Error('it has been removed');
          last = { name, blob: await response.blob() };
        }
        return blobSource(last.blob, 'the cache');
      },
      async put(name, bytes) {
        last = undefined;
        await (await cache()).put(keyOf(name), new Response(bytes));
      },
      remove: async (name) => void (await (await cache()).delete(keyOf(name))),
      clear: async () => void (await (await cache()).delete(keyOf(''), { ignoreSearch: true })),
    };
  },
  async clear(model) {
    const names = await (async () => caches.keys())().catch(() => []);
    const isMeant = (name: string): boolean =>
      model === undefined ? name.startsWith(PREFIX) : name === PREFIX + model;
    await Promise.all(names.filter(isMeant).map((name) => caches.delete(name)));
  },
};
