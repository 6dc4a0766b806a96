import { open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ByteSource, Spool } from './bytes/source.js';
import { attempting, locateRemote, temporaryName } from './disk/common.node.js';
import { FileSource, openFile } from './disk/read.node.js';
import type { Task } from './task.js';
import { isRemote } from './text.js';

export { replaceFile } from './disk/replace.node.js';

export function locate(location: string, task: Task): URL | Blob | Promise<ByteSource> {
  return isRemote(location) ? locateRemote(location, task) : openFile(location, task);
}

/** Keeps the bytes in a temporary file that has no name, so it goes even if the process is killed. */
export async function createSpool(head: Uint8Array, task: Task): Promise<Spool> {
  const action = 'keep the download in a temporary file';
  const path = join(tmpdir(), temporaryName());
  const handle = await attempting(action, task)(() => open(path, 'wx+', 0o600));
  const file = new FileSource(handle, path, 'the download');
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
