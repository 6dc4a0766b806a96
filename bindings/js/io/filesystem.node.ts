import { resolveObjectURL } from 'node:buffer';
import { type FileHandle, open, realpath, rename, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type ByteSource, CHUNK_BYTES, type Chunks, type Spool } from './bytes/source.js';
import type { Task } from './task.js';
import { quote, reasonOf } from './text.js';

/** Runs a file operation, and reports its failure as `IO`. */
type Attempt = <T>(operation: () => Promise<T> | T) => Promise<T>;

function attempting(action: string, task: Task): Attempt {
  return async (operation) => {
    try {
      return await operation();
    } catch (error) {
      // Node ends its messages with the system call and the path, which may be our temporary one.
      throw task.error('IO', `cannot ${action}: ${reasonOf(error).replace(/, \w+( '.*)?$/, '')}`, error);
    }
  };
}

export const toPath = (location: string): string =>
  /^file:/i.test(location) ? fileURLToPath(location) : location;
const temporaryName = (): string => `.halftensor-${Math.random().toString(36).slice(2)}.tmp`;

/** Buffers for reuse, so that many tensors or shards leave no garbage. */
const spareBuffers: Uint8Array[] = [];
const MOST_SPARE_BUFFERS = 6;

class FileSource implements ByteSource {
  readonly seekCost = 2 ** 14;

  constructor(
    private readonly handle: FileHandle,
    private readonly path: string,
    readonly label: string,
    readonly size: number | null,
  ) {}

  async readInto(target: Uint8Array, position: number, task: Task): Promise<number> {
    const attempt = attempting(`read ${this.label}`, task);
    return (await attempt(() => this.handle.read(target, 0, target.length, position))).bytesRead;
  }

  /** Reads each chunk while the caller works on the one before. */
  async *chunks(start: number, end: number, task: Task): AsyncGenerator<Uint8Array> {
    const buffer = spareBuffers.pop() ?? new Uint8Array(2 * CHUNK_BYTES);
    const read = async (position: number, half: number): Promise<Uint8Array> => {
      const target = buffer.subarray(half * CHUNK_BYTES).subarray(0, Math.min(CHUNK_BYTES, end - position));
      return target.subarray(0, position < end ? await this.readInto(target, position, task) : 0);
    };
    let ahead = read(start, 0);
    try {
      for (let position = start, half = 1; ; half ^= 1) {
        const chunk = await ahead;
        if (chunk.length === 0) return;
        position += chunk.length;
        ahead = read(position, half);
        ahead.catch(() => {});
        yield chunk;
      }
    } finally {
      await ahead.catch(() => {});
      if (spareBuffers.length < MOST_SPARE_BUFFERS) spareBuffers.push(buffer);
    }
  }

  /** Links are not resolved: in a model cache, the index and each shard are links to another folder. */
  sibling(path: readonly string[], task: Task): Promise<ByteSource> {
    return openFile(resolve(dirname(this.path), ...path), task);
  }

  close(): Promise<void> {
    return this.handle.close();
  }
}

export function locate(location: string, task: Task): URL | Blob | Promise<ByteSource> {
  if (!/^(https?|blob|data):/i.test(location)) return openFile(location, task);
  if (!URL.canParse(location)) throw task.error('ARGUMENT', `${quote(location)} is not a URL`);
  // Node 20's fetch drops the last byte of a range of a Blob.
  return (resolveObjectURL(location) as Blob | undefined) ?? new URL(location);
}

function openFile(location: string, task: Task): Promise<ByteSource> {
  const label = quote(location);
  const attempt = attempting(`read ${label}`, task);
  return attempt(async () => {
    const path = toPath(location);
    // Asked first, because opening a pipe waits for a writer.
    const found = await stat(path);
    if (!found.isFile()) throw new Error(found.isDirectory() ? 'it is a folder' : 'it is not a regular file');
    return new FileSource(await open(path), path, label, found.size);
  });
}

/** Keeps the bytes in a temporary file that has no name, so it goes even if the process is killed. */
export async function createSpool(head: Uint8Array, task: Task): Promise<Spool> {
  const action = 'keep the download in a temporary file';
  const path = join(tmpdir(), temporaryName());
  const handle = await attempting(action, task)(() => open(path, 'wx+', 0o600));
  const file = new FileSource(handle, path, 'the download', null);
  const spool: Spool = {
    append: (chunk, writing) => attempting(action, writing)(() => handle.writeFile(chunk)),
    chunks: (start, end, reading) => file.chunks(start, end, reading),
    close: () => file.close(),
  };
  try {
    await attempting(action, task)(() => rm(path));
    await spool.append(head, task);
  } catch (error) {
    await spool.close();
    throw error;
  }
  return spool;
}

/** Writes a new file beside the target and renames it, so the target is always whole, old or new. */
export async function replaceFile(location: string, chunks: Chunks, task: Task): Promise<void> {
  const attempt = attempting(`write ${quote(location)}`, task);
  const { target, mode } = await attempt(async () => {
    const path = toPath(location);
    const old = await stat(path).catch(() => undefined);
    if (old && !old.isFile())
      throw new Error(old.isDirectory() ? 'it is a folder' : 'it is not a regular file');
    return { target: old ? await realpath(path) : path, mode: old?.mode };
  });
  const temporary = join(dirname(target), temporaryName());
  const handle = await attempt(() => open(temporary, 'wx', mode));
  try {
    // The umask may have taken permissions that the old file had. Some file systems have none to set.
    if (mode !== undefined) await handle.chmod(mode).catch(() => {});
    for await (const chunk of chunks) await attempt(() => handle.writeFile(chunk));
    await attempt(() => handle.sync());
    await attempt(() => handle.close());
    task.throwIfAborted();
    await attempt(() => rename(temporary, target));
  } catch (error) {
    await Promise.allSettled([handle.close().finally(() => rm(temporary, { force: true }))]);
    throw error;
  }
}
