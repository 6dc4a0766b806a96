import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { attempting, locateRemote, toPath } from '../../io/disk/common.node.js';
import { openFile } from '../../io/disk/read.node.js';
import type { Task } from '../../io/task.js';
import { isRemote, quote } from '../../io/text.js';
import { type Found, type Place, walk } from './place.js';

export { store } from './cache/store.node.js';
export { hubSettings, savedToken } from './hub-settings.node.js';

export const sha256 = () => createHash('sha256');

function find(path: string, task: Task): Promise<Stats | undefined> {
  const attempt = attempting(`read ${quote(path)}`, task);
  return attempt(() =>
    stat(path).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') throw error;
      return undefined;
    }),
  );
}

function folderAt(root: string, label: string, task: Task): Place {
  const attempt = attempting(`list ${quote(root)}`, task);
  const read = async (folder: readonly string[]): Promise<[string, boolean][]> => {
    const entries = await attempt(() => readdir(join(root, ...folder), { withFileTypes: true }));
    return entries.map((entry) => [entry.name, entry.isDirectory()]);
  };
  return {
    label,
    list: () => walk(read),
    open: async (path) => (await find(join(root, path), task)) && openFile(join(root, path), task),
  };
}

export async function locate(
  location: string,
  mayBeName: boolean,
  task: Task,
): Promise<Found | URL | Blob | undefined> {
  if (isRemote(location)) return locateRemote(location, task);
  const path = await attempting(`read ${quote(location)}`, task)(() => toPath(location));
  const found = await find(path, task);
  if (found?.isDirectory()) return { place: folderAt(path, path, task) };
  if (found) return { place: folderAt(dirname(path), path, task), gguf: basename(path) };
  // `models/typo` is a path where there is a folder `models`.
  if (mayBeName && !(await find(dirname(path), task))?.isDirectory()) return undefined;
  const hint = mayBeName
    ? `; for the model of that name on the hub, pass "https://huggingface.co/${path}"`
    : /^\w[\w.-]*(?<!\.gguf)$/.test(path)
      ? '; the name of a model on huggingface.co has the form "owner/name"'
      : '';
  throw task.error('IO', `there is no file or folder ${quote(path)}${hint}`);
}
