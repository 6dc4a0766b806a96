import type { ByteSource } from '../../../io/bytes/source.js';
import type { Task } from '../../../io/task.js';

/** A group of small entries, each of which is written whole or not at all. Their names are fit for files. */
export interface Shelf {
  /** Empty where there is no storage. */
  list(): Promise<string[]>;
  open(name: string, task: Task): Promise<ByteSource>;
  /** Fails where storage is missing or full. */
  put(name: string, bytes: Uint8Array<ArrayBuffer>): Promise<void>;
  remove(name: string): Promise<void>;
  clear(): Promise<void>;
}

/** Where downloads are kept. A model and a group may be named by any text. */
export interface Store {
  shelf(model: string, group: string): Shelf;
  /** Removes one model, or all. */
  clear(model: string | undefined): Promise<void>;
}
