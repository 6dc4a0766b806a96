import type { Task } from '../task.js';

/** Large enough to hide the cost of a call, and small enough to stay in the cache. */
export const CHUNK_BYTES = 2 ** 20;

/** Pieces of a byte range, in order. Each is borrowed: it may be overwritten once the next is asked for. */
export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** Somewhere that bytes can be read from. */
export interface ByteSource {
  /** What messages call it. */
  readonly label: string;
  /** The last part of its path or URL. */
  readonly name?: string;
  readonly size: number | null;
  /** How many bytes are read in the time that a jump takes; infinite if going back means starting over. */
  readonly seekCost: number;
  /** The bytes from `start` up to `end`, or up to the end of the source if that comes first. */
  chunks(start: number, end: number, task: Task): Chunks;
  /** Reads to `target` with no copy between. Gives the count, which is 0 at the end of the source. */
  readInto?(target: Uint8Array, position: number, task: Task): Promise<number>;
  /** Opens a file by its path from this one's folder. */
  sibling?(path: readonly string[], task: Task): Promise<ByteSource>;
  /** Lets go of its descriptor or connection, between reads. The next read takes another. */
  rest?(): Promise<void> | void;
  close?(): Promise<void> | void;
}

/** How the package's other entries hand `open` bytes that they have found themselves. It is not public. */
export interface LentSource {
  readonly [Symbol.toStringTag]: 'LentSource';
  readonly source: ByteSource;
}

/** Temporary storage, outside the JavaScript heap, for bytes that cannot be asked for twice. */
export interface Spool {
  append(chunk: Uint8Array, task: Task): Promise<void> | void;
  chunks: ByteSource['chunks'];
  close(): Promise<void> | void;
}
