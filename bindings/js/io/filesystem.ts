// What reading and writing need from the runtime. The entries for Node replace the browser's way with their own.
import type { Outflow } from './bytes/outflow.js';
import type { ByteSource, Spool } from './bytes/source.js';
import * as web from './filesystem.web.js';
import type { Task } from './task.js';

export interface Filesystem {
  /** What a path or a URL stands for: something to fetch, a Blob, or a file that is now open. */
  locate(location: string, task: Task): URL | Blob | Promise<ByteSource>;
  createSpool(head: Uint8Array, task: Task): Spool | Promise<Spool>;
  replaceFile(location: string, file: Outflow, task: Task): Promise<void>;
}

export let filesystem: Filesystem = web;

export function useFilesystem(replacement: Filesystem): void {
  filesystem = replacement;
}
