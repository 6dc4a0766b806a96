// What the worker has stored in the browser: downloaded models, and the index of the passages.
import { clearModelCache } from 'halftensor/models';
import { indexBytes, removeIndex } from './text-index.js';

/** As docs/downloads.md gives it. */
const CACHE_PREFIX = 'halftensor/models:';

async function cacheBytes(key: string): Promise<number> {
  let total = 0;
  for (const response of await (await caches.open(key)).matchAll()) total += (await response.blob()).size;
  return total;
}

export async function listStored() {
  // A page that is not a secure context has no `caches`, and so no downloads.
  const keys = await (async () => caches.keys())().catch(() => []);
  const models = [];
  for (const key of keys.filter((each) => each.startsWith(CACHE_PREFIX))) {
    models.push({ name: key.slice(CACHE_PREFIX.length), numBytes: await cacheBytes(key) });
  }
  return { models: models.filter(({ numBytes }) => numBytes > 0), indexBytes: await indexBytes() };
}

export const clearModel = (name: string): Promise<void> => clearModelCache(name);

export const clearIndex = (): Promise<void> => removeIndex();
