import installed from '#installed';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { WORKER_OPTIONS, nodeHost } from './common.node.js';
import type { Host } from './host.js';

const beside = (name: string) => join(installed.folder(), name);

export const host: Host = {
  ...nodeHost,
  createCore: (overrides) => installed.glue()(overrides),
  locate: beside,
  createWorker: () => new Worker(beside('glue.cjs'), WORKER_OPTIONS),
};
