// Bundlers emit a file for each `new URL('./literal', import.meta.url)`, so the names are spelled out.
import { browserHost, workerFromSource, workerFromUrl } from './browser.js';
import type { Host } from './host.js';

/** Next.js replaces each such URL with a stand-in that has only a path. A worker from a Blob cannot resolve that. */
const inFull = ({ href }: URL) => new URL(href, href.startsWith('/') ? location.origin : undefined);

export const host: Host = {
  ...browserHost,
  locate(name) {
    const binary =
      name === 'halftensor.wasm'
        ? new URL('./halftensor.wasm', import.meta.url)
        : new URL('./halftensor-relaxed.wasm', import.meta.url);
    return inFull(binary).href;
  },
  createWorker() {
    const glue = inFull(new URL('./glue.js', import.meta.url));
    // A worker's script must have the page's origin, but it may import one from a CDN.
    return glue.origin === globalThis.origin
      ? workerFromUrl(glue)
      : workerFromSource(`import ${JSON.stringify(glue.href)};`);
  },
};
