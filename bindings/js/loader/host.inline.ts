import { binariesInBase64 } from '#binaries';
import { workerSource } from '#worker';
import { browserHost, workerFromSource } from './browser.js';
import type { Host } from './host.js';

export const host: Host = {
  ...browserHost,
  locate(name) {
    // Fetching a data: URL would be shorter, but a page's connect-src may forbid it.
    const text = atob(binariesInBase64[name]);
    return new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  },
  createWorker: () => workerFromSource(workerSource),
};
