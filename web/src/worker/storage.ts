// What the worker has stored in the browser: downloaded models, and the index of the passages.
import { IMAGENET_LABELS } from '../../../examples/networks/resnet.js';
import { MODELS } from '../shared/models.js';
import { indexBytes } from './text-index.js';

/** As docs/downloads.md gives it. */
const CACHE_PREFIX = 'halftensor/models:';

const TITLES = new Map([
  ...Object.values(MODELS).map(({ name, title }) => [name, title] as const),
  [IMAGENET_LABELS, "ImageNet's names"],
]);

async function cacheBytes(key: string): Promise<number> {
  let total = 0;
  for (const response of await (await caches.open(key)).matchAll()) total += (await response.blob()).size;
  return total;
}

export async function storedModels(): Promise<string[]> {
  // A page that is not a secure context has no `caches`, and so no downloads.
  const keys = await (async () => caches.keys())().catch(() => []);
  return keys.filter((key) => key.startsWith(CACHE_PREFIX)).map((key) => key.slice(CACHE_PREFIX.length));
}

export async function listStored() {
  const models = [];
  // Another page of this origin may have downloads of its own, which are not ours to clear.
  for (const name of (await storedModels()).filter((each) => TITLES.has(each))) {
    models.push({ name, title: TITLES.get(name)!, numBytes: await cacheBytes(CACHE_PREFIX + name) });
  }
  return { models: models.filter(({ numBytes }) => numBytes > 0), indexBytes: await indexBytes() };
}
