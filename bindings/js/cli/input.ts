// From what is typed to the tensors that are meant: a file or a model's folder, and patterns of names.
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import picomatch from 'picomatch';
import { MOST_OPEN_SOURCES } from '../io/bytes/pool.js';
import { toPath } from '../io/disk/common.node.js';
import type { Container, StoredTensor } from '../io/formats/container.js';
import type { Task } from '../io/task.js';
import { isRemote, listNames, quote } from '../io/text.js';
import { UsageError, warn } from './terminal.js';

/** In a folder, the first of these that matches a file decides. */
const WEIGHT_FILES = [
  /^model\.safetensors$/,
  /^model\.safetensors\.index\.json$/,
  /\.safetensors\.index\.json$/i,
  // Not a later part of a split set, nor the picture encoder that goes with some models.
  /^(?!.*(mmproj|-(?!00001)\d{5}-of-\d{5}\.gguf)).*\.(safetensors|gguf|np[yz])$/i,
];

/** The weights of a model's folder. Anything else stands for itself. */
export async function findFile(location: string, task: Task): Promise<string> {
  const listed = isRemote(location)
    ? undefined
    : await (async () => readdir(toPath(location)))().catch(() => undefined);
  if (!listed) return location;
  // macOS leaves a hidden twin beside each file on some disks.
  const names = listed.filter((name) => !name.startsWith('.')).sort();
  const found = WEIGHT_FILES.map((pattern) => names.filter((name) => pattern.test(name))).find(
    ({ length }) => length > 0,
  );
  if (found?.length === 1) return join(toPath(location), found[0]);
  const problem = found
    ? `holds several files of tensors, so name one: ${listNames(found)}`
    : 'is a folder with no safetensors, GGUF, npy or npz file';
  throw task.error('IO', `${quote(location)} ${problem}`);
}

export interface NameFlags {
  readonly only?: readonly string[];
  readonly exclude?: readonly string[];
}

/** picomatch would read {8..11} as a class of characters. */
function withRangesListed(pattern: string): string {
  return pattern.replace(/\{(\d{1,4})\.\.(\d{1,4})\}/g, (_, ...ends: string[]) => {
    const [low, high] = ends
      .slice(0, 2)
      .map(Number)
      .sort((a, b) => a - b);
    return `{${low},${Array.from({ length: high - low + 1 }, (_, i) => low + i)}}`;
  });
}

/** The names that some pattern matches. A pattern that matches none gets a warning, since it is likely a slip. */
export function matching(flag: string, patterns: readonly string[], names: readonly string[]): Set<string> {
  const matches = patterns.flatMap((pattern) => {
    if (pattern === '') throw new UsageError(`--${flag} needs a pattern, such as '*.bias'`);
    // A name is no path, so slashes and dots in it are as any character.
    const hideSlashes = (text: string): string =>
      text.replace(/[/.]/g, (mark) => (mark === '/' ? '\ue000' : '\ue001'));
    const isMatch = picomatch(hideSlashes(withRangesListed(pattern)), {
      nonegate: true,
      noext: true,
      windows: false,
      posix: true,
    });
    const found = names.filter((name) => name === pattern || isMatch(hideSlashes(name)));
    if (found.length === 0) warn(`--${flag} ${quote(pattern)} matches no tensor`);
    return found;
  });
  return new Set(matches);
}

/** The files, with only the tensors that the flags pick. */
export function picked(
  containers: readonly Container[],
  { only, exclude = [] }: NameFlags,
  task: Task,
): Container[] {
  const names = [...new Set(containers.flatMap(({ tensors }) => [...tensors.keys()]))];
  const wanted = only ? matching('only', only, names) : new Set(names);
  for (const name of matching('exclude', exclude, names)) wanted.delete(name);
  if (wanted.size === 0 && names.length > 0)
    throw task.error('ARGUMENT', `no tensor is left of ${listNames(names)}`);
  return containers.map((container) => ({
    ...container,
    tensors: new Map([...container.tensors].filter(([name]) => wanted.has(name))),
  }));
}

/** For reading in another order than the file's: a server without Range would be read anew at each step back. */
export async function allowAnyOrder(
  { format }: Container,
  tensors: readonly StoredTensor[],
  task: Task,
): Promise<void> {
  if (format === 'npz') return;
  const inputs = [...new Set(tensors.map(({ input }) => input))].filter(
    ({ source }) => source.seekCost === Infinity,
  );
  for (const input of inputs.slice(0, MOST_OPEN_SOURCES)) await input.spool(task);
}
