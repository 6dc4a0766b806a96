import { fstatSync, type Stats } from 'node:fs';
import { type FileHandle, open, stat } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { type ByteSource, CHUNK_BYTES } from '../bytes/source.js';
import type { Task } from '../task.js';
import { quote } from '../text.js';
import { attempting, requireFile, toPath } from './common.node.js';

/** Files are stamped by a coarse clock, and two writes within one of its ticks look alike. */
const STAMP_TICK_MS = 20;

/** Buffers for reuse, so that many tensors or shards leave no garbage. */
const spareBuffers: Uint8Array[] = [];
const MOST_SPARE_BUFFERS = 6;

export class FileSource implements ByteSource {
  readonly seekCost = 2 ** 14;
  readonly size: number | null;
  #handle: Promise<FileHandle> | undefined;

  /** `version` is the file as it was found, which it must remain. A file of our own has none. */
  constructor(
    handle: FileHandle,
    private readonly path: string,
    readonly label: string,
    private readonly version?: Stats,
  ) {
    this.#handle = Promise.resolve(handle);
    this.size = version?.size ?? null;
  }

  get name(): string {
    return basename(this.path);
  }

  readInto(target: Uint8Array, position: number, task: Task): Promise<number> {
    const attempt = attempting(`read ${this.label}`, task);
    return attempt(async () => {
      const handle = await (this.#handle ??= this.#reopen());
      const { bytesRead } = await handle.read(target, 0, target.length, position);
      // Afterwards, since a writer stamps the file before it changes the bytes.
      if (this.#hasChanged(handle)) throw new Error('it has changed since it was opened');
      return bytesRead;
    });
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

  async rest(): Promise<void> {
    const handle = this.#handle;
    this.#handle = undefined;
    // Nothing is lost if a file that was only read fails to close.
    await handle?.then((opened) => opened.close()).catch(() => {});
  }

  close(): Promise<void> {
    return this.rest();
  }

  #reopen(): Promise<FileHandle> {
    return open(this.path).catch((error: unknown) => {
      this.#handle = undefined;
      throw error;
    });
  }

  /** Not by `ctime`, which also moves when the file is renamed or another takes its name. */
  #hasChanged({ fd }: FileHandle): boolean {
    const { version } = this;
    if (!version) return false;
    const now = fstatSync(fd);
    return now.size !== version.size || now.mtimeMs !== version.mtimeMs;
  }
}

export function openFile(location: string, task: Task): Promise<ByteSource> {
  const label = quote(location);
  const attempt = attempting(`read ${label}`, task);
  return attempt(async () => {
    const path = toPath(location);
    requireFile(await stat(path));
    const handle = await open(path);
    try {
      // Of the descriptor, since another file may have taken the name by now.
      const version = fstatSync(handle.fd);
      const age = Date.now() - version.mtimeMs;
      if (Math.abs(age) < STAMP_TICK_MS) await delay(STAMP_TICK_MS - age);
      return new FileSource(handle, path, label, version);
    } catch (error) {
      await handle.close();
      throw error;
    }
  });
}
