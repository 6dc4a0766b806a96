import { HttpSource } from './bytes/http.js';
import { blobSource } from './bytes/local.js';
import type { ByteSource, Chunks, Spool } from './bytes/source.js';
import type { Task } from './task.js';
import { quote } from './text.js';

/** Opens a URL, which may be relative to the page or the worker. */
export function openLocation(text: string, task: Task): Promise<ByteSource> {
  let url;
  try {
    url = new URL(text, globalThis.document?.baseURI ?? globalThis.location?.href);
  } catch (error) {
    throw task.error('ARGUMENT', `${quote(text)} is not a URL`, error);
  }
  return HttpSource.open(url, task);
}

/** Keeps the bytes in Blobs, which a browser moves to disk when they grow large. */
export const createSpool: (head: Uint8Array, task: Task) => Promise<Spool> = (head) => {
  let parts = [new Blob([new Uint8Array(head)])];
  return Promise.resolve({
    append: (chunk) => void parts.push(new Blob([new Uint8Array(chunk)])),
    chunks(start, end, task) {
      const whole = new Blob(parts);
      parts = [whole];
      return blobSource(whole, 'the download').chunks(start, end, task);
    },
    close: () => void (parts = []),
  });
};

export function replaceFile(_path: string, _chunks: Chunks, task: Task): Promise<void> {
  throw task.error('IO', 'only Node has a file system; in a browser, use toBlob');
}
