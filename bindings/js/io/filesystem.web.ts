import { blobSource } from './bytes/local.js';
import type { Outflow } from './bytes/outflow.js';
import type { Spool } from './bytes/source.js';
import type { Task } from './task.js';
import { quote } from './text.js';

/** A URL may be relative to the page or the worker. */
export function locate(location: string, task: Task): URL {
  try {
    return new URL(location, globalThis.document?.baseURI ?? globalThis.location?.href);
  } catch {
    // Without its host and its query, either of which may hold a secret.
    throw task.error('ARGUMENT', `${quote(location.replace(/(\/\/|[?#])[^]*/, '$1…'))} is not a URL`);
  }
}

/** Keeps the bytes in Blobs, which a browser moves to disk when they grow large. */
export function createSpool(head: Uint8Array): Spool {
  let parts = [new Blob([new Uint8Array(head)])];
  return {
    append: (chunk) => void parts.push(new Blob([new Uint8Array(chunk)])),
    chunks(start, end, task) {
      const whole = new Blob(parts);
      parts = [whole];
      return blobSource(whole, 'the download').chunks(start, end, task);
    },
    close: () => void (parts = []),
  };
}

export function replaceFile(_path: string, _file: Outflow, task: Task): Promise<void> {
  throw task.error('IO', 'only Node has a file system; in a browser, use toBlob');
}
