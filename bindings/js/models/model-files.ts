// The loaders' sources and cache, for networks that users build themselves.
import { refuseSurplus } from '../core/arity.js';
import { checkFunction, checkOptions, refuse } from '../core/checks.js';
import { init, TensorError, type TensorFile } from '../index.js';
import { innerPath } from '../io/paths.js';
import { type ModelSource, SOURCE_OPTIONS, type SourceOptions, withFolder } from './sources/index.js';

/** The files of a model, by their paths in its folder. Each call gives `undefined` if there is no such file. */
export interface ModelFiles {
  /** The text of a UTF-8 file, such as `config.json`. */
  text(path: string): Promise<string | undefined>;
  /** Opens a file of tensors, such as `model.safetensors`. The index of a sharded set stands for all of it. */
  open(path: string): Promise<TensorFile | undefined>;
}

/**
 * Lends `read` the files of a model from any source that the loaders take, and gives what it returns. What it opened is
 * then closed. If it fails on a damaged download, it is called once more with a new one.
 */
export async function readModelFiles<T>(
  source: ModelSource,
  read: (files: ModelFiles) => T | Promise<T>,
  options?: Omit<SourceOptions, 'file'>,
): Promise<T> {
  const op = 'readModelFiles';
  refuseSurplus(op, arguments, 3);
  checkFunction(op, 'read', read);
  const keys = SOURCE_OPTIONS.filter((key) => key !== 'file');
  const checked = { ...checkOptions(op, options, keys) };
  await init();
  return withFolder(op, source, checked, async (folder) => {
    let isLent = true;
    const checkPath = (name: string, given: IArguments, path: unknown): string => {
      refuseSurplus(name, given, 1);
      if (!isLent) throw new TensorError('DISPOSED', `${name}: ${op} has ended, and closed the files`);
      const isInside = typeof path === 'string' && innerPath(path);
      return isInside ? path : refuse(name, 'the path', "one inside the model's folder", path);
    };
    try {
      return await read({
        async text(path) {
          return folder.text(checkPath('text', arguments, path));
        },
        async open(path) {
          return folder.open(checkPath('open', arguments, path));
        },
      });
    } finally {
      isLent = false;
    }
  });
}
