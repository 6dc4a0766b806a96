import type { ByteSource } from '../../io/bytes/source.js';

/** Somewhere that files are kept. Paths are relative, and have been checked to stay inside it. */
export interface Place {
  /** What messages call it, unquoted. */
  readonly label: string;
  list(): Promise<readonly string[] | undefined>;
  /** Opens a file, or gives nothing if there is none. */
  open(path: string): Promise<ByteSource | undefined>;
  /** Tells of files of weights that are about to be opened, so that their download has one total. */
  prepare?(paths: readonly string[]): Promise<void>;
  /** Runs a load, and may run it again. */
  attempt?<T>(load: () => Promise<T>): Promise<T>;
}

/** What a model source stands for. */
export interface Found {
  readonly place: Place;
  /** The GGUF that the source names. Unless it is on the hub, the files around it play no part. */
  readonly gguf?: string;
}

/** Enough for a repository's folders of GGUF parts. A wrong folder may be vast. */
const LISTED_DEPTH = 2;

/** The paths of the files in a tree. `read` gives each name in a folder, and whether it is a folder too. */
export async function walk(
  read: (folder: readonly string[]) => Promise<[name: string, isFolder: boolean][]>,
  folder: readonly string[] = [],
): Promise<string[]> {
  const paths = [];
  for (const [name, isFolder] of await read(folder)) {
    if (name.startsWith('.')) continue;
    if (!isFolder) paths.push([...folder, name].join('/'));
    else if (folder.length + 1 < LISTED_DEPTH) paths.push(await walk(read, [...folder, name]));
  }
  return paths.flat().sort();
}
