// Bundlers for servers have no common way to carry a file along, so this host needs none.
import { binariesInBase64 } from '#binaries';
import createCore from '#glue';
import { workerSource } from '#worker';
import { Buffer } from 'node:buffer';
import { Worker } from 'node:worker_threads';
import { WORKER_OPTIONS, nodeHost } from './common.node.js';
import type { Host } from './host.js';

export const host: Host = {
  ...nodeHost,
  createCore,
  locate: (name) => Buffer.from(binariesInBase64[name], 'base64'),
  createWorker: () => new Worker(workerSource, { ...WORKER_OPTIONS, eval: true }),
};
