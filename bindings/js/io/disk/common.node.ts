import { resolveObjectURL } from 'node:buffer';
import type { Stats } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Task } from '../task.js';
import { quoteLocation, reasonOf } from '../text.js';

/** Runs a file operation, and reports its failure as `IO`. */
export type Attempt = <T>(operation: () => Promise<T> | T) => Promise<T>;

export function attempting(action: string, task: Task): Attempt {
  return async (operation) => {
    try {
      return await operation();
    } catch (error) {
      // Node ends its messages with the system call and the path, which may be our temporary one.
      throw task.error('IO', `cannot ${action}: ${reasonOf(error).replace(/, \w+( '.*)?$/, '')}`, error);
    }
  };
}

/** Asked before opening, because opening a pipe waits for its other end. */
export function requireFile(found: Stats): void {
  if (!found.isFile()) throw new Error(found.isDirectory() ? 'it is a folder' : 'it is not a regular file');
}

export const toPath = (location: string): string =>
  /^file:/i.test(location) ? fileURLToPath(location) : location;

/** What a location that is no path stands for. */
export function locateRemote(location: string, task: Task): URL | Blob {
  if (!URL.canParse(location)) throw task.error('ARGUMENT', `${quoteLocation(location)} is not a URL`);
  // Node 20's fetch drops the last byte of a range of a Blob.
  return (resolveObjectURL(location) as Blob | undefined) ?? new URL(location);
}

export const temporaryName = (): string => `.halftensor-${Math.random().toString(36).slice(2)}.tmp`;
