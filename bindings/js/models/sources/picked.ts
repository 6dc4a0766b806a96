// What a user picks or drops on a page: a Blob, files, or a handle.
import { refuse, tagOf } from '../../core/checks.js';
import { blobSource } from '../../io/bytes/local.js';
import type { Task } from '../../io/task.js';
import { quote, reasonOf } from '../../io/text.js';
import { type Found, type Place, walk } from './place.js';

type Directory = FileSystemDirectoryHandle & { values(): AsyncIterable<FileSystemHandle> };

const KINDS = 'a name on huggingface.co, a path, a URL, a Blob, a list of Files or a file system handle';

function placeOfBlobs(label: string, blobs: ReadonlyMap<string, Blob>): Place {
  return {
    label,
    list: async () => [...blobs.keys()].filter((path) => !/(^|\/)\./.test(path)).sort(),
    async open(path) {
      const blob = blobs.get(path);
      return blob && blobSource(blob, quote(path));
    },
  };
}

export function fromBlob(blob: Blob): Found {
  const { name } = blob as Partial<File>;
  const gguf = name || 'the Blob';
  return { place: placeOfBlobs(gguf, new Map([[gguf, blob]])), gguf };
}

function fromFiles(files: readonly File[], task: Task): Found {
  if (files.length === 0) throw task.error('ARGUMENT', 'the list of files is empty');
  const paths = files.map((file) => (file.webkitRelativePath || file.name).split('/'));
  // The paths of a folder's files begin with its name.
  const root = paths.every((path) => path.length > 1 && path[0] === paths[0][0]) ? paths[0][0] : undefined;
  const blobs = new Map<string, Blob>();
  for (const [index, parts] of paths.entries()) {
    const path = parts.slice(root ? 1 : 0).join('/');
    if (blobs.has(path)) {
      const remedy =
        'pick their folder, with webkitdirectory or showDirectoryPicker, so that they have paths';
      throw task.error('ARGUMENT', `two of the files are named ${quote(path)}; ${remedy}`);
    }
    blobs.set(path, files[index]);
  }
  return { place: placeOfBlobs(root ?? 'the picked files', blobs) };
}

function unreadable(name: string, error: unknown, task: Task): never {
  throw task.error('IO', `cannot read ${quote(name)}: ${reasonOf(error)}`, error);
}

function placeOfDirectory(root: Directory, task: Task): Place {
  async function descend(folder: readonly string[]): Promise<Directory> {
    let directory = root;
    for (const name of folder) directory = (await directory.getDirectoryHandle(name)) as Directory;
    return directory;
  }
  async function read(folder: readonly string[]): Promise<[string, boolean][]> {
    const entries: [string, boolean][] = [];
    for await (const { name, kind } of (await descend(folder)).values())
      entries.push([name, kind !== 'file']);
    return entries;
  }
  return {
    label: root.name || 'the folder',
    list: () => walk(read).catch((error: unknown) => unreadable(root.name, error, task)),
    async open(path) {
      const parts = path.split('/');
      try {
        const handle = await (await descend(parts.slice(0, -1))).getFileHandle(parts.at(-1)!);
        return blobSource(await handle.getFile(), quote(path));
      } catch (error) {
        return (error as Error).name === 'NotFoundError' ? undefined : unreadable(path, error, task);
      }
    },
  };
}

/** Types are told by tag or by shape, since they may come from another realm. */
export async function fromPicked(source: unknown, task: Task): Promise<Found> {
  if (['Blob', 'File'].includes(tagOf(source))) return fromBlob(source as Blob);
  if (typeof source === 'object' && source !== null && !ArrayBuffer.isView(source)) {
    if ('getFileHandle' in source) return { place: placeOfDirectory(source as Directory, task) };
    if ('getFile' in source) {
      const handle = source as FileSystemFileHandle;
      return fromBlob(await handle.getFile().catch((error: unknown) => unreadable(handle.name, error, task)));
    }
    if (Symbol.iterator in source || 'length' in source) {
      const files = Array.from(source as Iterable<File>);
      if (files.every((file) => tagOf(file) === 'File')) return fromFiles(files, task);
    }
  }
  return refuse(task.op, 'the source', KINDS, source);
}
