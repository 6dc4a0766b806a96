// Bundlers emit a file for each `new URL('./literal', import.meta.url)`, so the names are spelled out.
import { browserHost, workerFromSource, workerFromUrl } from './browser.js';
import type { Host } from './host.js';

export const host: Host = {
  ...browserHost,
  locate(name) {
    return name === 'halftensor.wasm'
      ? new URL('./halftensor.wasm', import.meta.url).href
      : new URL('./halftensor-relaxed.wasm', import.meta.url).href;
  },
  createWorker() {
    const glue = new URL('./glue.js', import.meta.url);
    // A worker's script must have the page's origin, but it may import one from a CDN.
    return glue.origin === globalThis.origin
      ? workerFromUrl(glue)
      : workerFromSource(`import ${JSON.stringify(glue.href)};`);
  },
};
