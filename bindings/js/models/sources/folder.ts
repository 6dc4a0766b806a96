import type { TensorFile } from '../../index.js';

/** The files of one model, wherever they are kept. Paths are relative, with `/` between their parts. */
export interface ModelFolder {
  /** What to call the model in messages. */
  readonly label: string;
  /** The path of the GGUF that the user named, as the source itself or by the option `file`. */
  readonly gguf: string | undefined;
  /** The paths of all the files, or nothing if the place cannot be listed. */
  list(): Promise<readonly string[] | undefined>;
  /** A UTF-8 file's text, or nothing if there is no such file. */
  text(path: string): Promise<string | undefined>;
  /**
   * Opens a file of weights, or gives nothing if there is no such file. The index of a sharded set and the first part
   * of a split GGUF stand for the whole set. The folder closes it.
   */
  open(path: string): Promise<TensorFile | undefined>;
}
