// What the web entry and the inlined entry have in common.
import { workerName } from '#build';
import createCore from '#glue';

export const browserHost = {
  createCore,
  read: (location: string) => fetch(location),
  sharingCores: () => (globalThis.crossOriginIsolated ? navigator.hardwareConcurrency || 1 : 0),
};

export function workerFromUrl(url: string | URL): Worker {
  return new Worker(url, { type: 'module', name: workerName });
}

let blobUrl: string | undefined;

/** Every worker of an entry has the same source, so they share one Blob. */
export function workerFromSource(source: string): Worker {
  blobUrl ??= URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));
  return workerFromUrl(blobUrl);
}
