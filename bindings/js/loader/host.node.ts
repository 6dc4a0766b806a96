import installed from '#installed';
import { readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Host } from './host.js';

const beside = (name: string) => join(installed.folder(), name);

export const host: Host = {
  createCore: (overrides) => installed.glue()(overrides),
  locate: beside,
  read(location) {
    if (/^(https?|data|blob):/i.test(location)) return fetch(location);
    return readFile(/^file:/i.test(location) ? new URL(location) : location);
  },
  sharingCores: availableParallelism,
  // The program's own flags are not for our workers: --input-type stops them, and --import slows them.
  createWorker: () => new Worker(beside('glue.cjs'), { workerData: 'em-pthread', execArgv: [] }),
};
