// Finds a model's files, wherever a user keeps them.
import { checkFunction, refuse } from '../../core/checks.js';
import { innerPath } from '../../io/paths.js';
import { Task } from '../../io/task.js';
import { locate } from './locate.js';
import type { ModelFolder } from './folder.js';
import { FolderReader } from './reader.js';
import type { ModelSource, SourceOptions } from './types.js';

export { clearModelCache } from './clear.js';
export type { ModelProgress, ModelSource, SourceOptions } from './types.js';

/** @internal */
export const SOURCE_OPTIONS = ['file', 'revision', 'token', 'fetch', 'signal', 'onProgress'] as const;

function checkValues(op: string, { file, revision, token, fetch, onProgress }: SourceOptions): void {
  if (file !== undefined && !(typeof file === 'string' && /\.gguf$/i.test(file) && innerPath(file))) {
    refuse(op, 'file', "the path of a .gguf inside the model's folder", file);
  }
  // Git allows none of these in a name.
  if (revision !== undefined && (typeof revision !== 'string' || /^\.?$|\.\.|[\0- \p{Cs}]/u.test(revision))) {
    refuse(op, 'revision', 'a branch, a tag or a commit', revision);
  }
  if (token !== undefined && typeof token !== 'string') refuse(op, 'token', 'a string', token);
  if (fetch !== undefined) checkFunction(op, 'fetch', fetch);
  if (onProgress !== undefined) checkFunction(op, 'onProgress', onProgress);
}

/**
 * Lends `use` the files of a model. If it fails and the cache was to blame, it is called once more.
 * @internal
 */
export async function withFolder<T>(
  op: string,
  source: ModelSource,
  options: SourceOptions,
  use: (folder: ModelFolder) => Promise<T>,
): Promise<T> {
  checkValues(op, options);
  const task = new Task(op, { signal: options.signal });
  task.throwIfAborted();
  const { isAlone, ...found } = await locate(source, options, task);
  const load = (): Promise<T> => {
    const folder = new FolderReader(found, isAlone, task, options.signal);
    return use(folder).finally(() => folder.close());
  };
  return found.place.attempt?.(load) ?? load();
}
