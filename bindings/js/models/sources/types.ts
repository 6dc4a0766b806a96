/**
 * Where a model comes from: the `owner/name` or the address of one on huggingface.co; a folder, as a path, a base URL,
 * the files that a user picked or a directory handle; or a `.gguf`, as a path, a URL, a `Blob` or a file handle.
 */
export type ModelSource = string | URL | Blob | Iterable<File> | ArrayLike<File> | PickedHandle;

/** A `FileSystemDirectoryHandle` or a `FileSystemFileHandle`, named so that a program needs no types of the DOM. */
interface PickedHandle {
  readonly kind: 'directory' | 'file';
  readonly name: string;
}

/** How far a loader has come, in bytes of the weights. */
export interface ModelProgress {
  /** `'download'` is left out when there is nothing to put in the cache. */
  readonly stage: 'download' | 'load';
  readonly loaded: number;
  /** `null` if it is not known. */
  readonly total: number | null;
}

/** The options of every loader that say how to get the model's files. */
export interface SourceOptions {
  /** Which GGUF of a repository or a folder to load, by its path there. */
  file?: string;
  /** A branch, a tag or a commit on huggingface.co. The default is `'main'`. */
  revision?: string;
  /** For a private or gated model. It goes to the hub only. In Node, the default is `HF_TOKEN` or the saved login. */
  token?: string;
  /** Makes the requests, in place of the global `fetch`. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** Cancels the call, which then frees what it took and rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Called as the weights are downloaded, and then as they are loaded. */
  onProgress?: (progress: ModelProgress) => void;
}
