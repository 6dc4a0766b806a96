// What the entries for Node and for bundled servers have in common.
import { workerName } from '#build';
import { readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import type { WorkerOptions } from 'node:worker_threads';

export const nodeHost = {
  read(location: string): Promise<Response | Uint8Array> {
    if (/^(https?|data|blob):/i.test(location)) return fetch(location);
    return readFile(/^file:/i.test(location) ? fileURLToPath(location) : location);
  },
  sharingCores: availableParallelism,
};

/** The program's own flags are not for our workers: --input-type stops them, and --import slows them. */
export const WORKER_OPTIONS: WorkerOptions = { workerData: workerName, execArgv: [] };
