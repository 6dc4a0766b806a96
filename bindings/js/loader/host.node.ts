import createCore from '#glue';
import { readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';
import type { Host } from './host.js';

const beside = (name: string) => fileURLToPath(new URL(name, import.meta.url));

export const host: Host = {
  createCore,
  locate: beside,
  read(location) {
    if (/^(https?|data|blob):/i.test(location)) return fetch(location);
    return readFile(/^file:/i.test(location) ? new URL(location) : location);
  },
  sharingCores: availableParallelism,
  // The program's own flags are not for our workers: --input-type stops them, and --import slows them.
  createWorker: () => new Worker(beside('glue.cjs'), { workerData: 'em-pthread', execArgv: [] }),
};
