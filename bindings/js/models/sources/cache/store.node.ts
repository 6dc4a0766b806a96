// Downloads in a folder of their own, beside the one of the hub's Python client.
import { createHash } from 'node:crypto';
import { mkdir, open, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { temporaryName } from '../../../io/disk/common.node.js';
import { FileSource } from '../../../io/disk/read.node.js';
import { quote } from '../../../io/text.js';
import { hubHome } from '../hub-settings.node.js';
import type { Store } from './store.js';

const root = (): string => join(hubHome(), 'halftensor');

/** One safe part of a path for any text: its first line without secrets, for people, and a hash of all of it. */
function folderName(text: string): string {
  const readable = text.replace(/^\w+:\/\/|[?\n][^]*/g, '').replace(/[^\w.-]+|^\./g, '--');
  return `${readable.slice(0, 60)}-${createHash('sha256').update(text).digest('hex').slice(0, 16)}`;
}

export const store: Store = {
  shelf(model, group) {
    const folder = join(root(), folderName(model), folderName(group));
    return {
      list: () => readdir(folder).catch(() => []),
      async open(name) {
        const path = join(folder, name);
        return new FileSource(await open(path), path, quote(path));
      },
      async put(name, bytes) {
        const temporary = join(folder, temporaryName());
        await mkdir(folder, { recursive: true });
        try {
          await writeFile(temporary, bytes);
          await rename(temporary, join(folder, name));
        } finally {
          await rm(temporary, { force: true });
        }
      },
      remove: (name) => rm(join(folder, name), { force: true }),
      clear: () => rm(folder, { recursive: true, force: true }),
    };
  },
  clear: (model) =>
    rm(join(root(), model === undefined ? '' : folderName(model)), { recursive: true, force: true }),
};
