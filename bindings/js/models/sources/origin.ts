import type { ByteSource } from '../../io/bytes/source.js';

export interface RemoteFile {
  /** Its path on the server and, on a second line, something that changes whenever its bytes do. */
  readonly version: string;
  readonly size: number | null;
  readonly sha256?: string;
}

/** A model's files at one time. It is kept, so that the same files are found offline. */
export interface Snapshot {
  readonly revision: string;
  readonly commit?: string;
  /** `null` for a file that is known to be absent. */
  readonly files: readonly (readonly [path: string, file: RemoteFile | null])[];
}

/** A server that has a model. */
export interface Origin {
  readonly label: string;
  /** The model's name in the cache. */
  readonly cacheKey: string;
  /** What has been learnt so far. */
  readonly snapshot: Snapshot;
  /** Comes first. If the server cannot be reached, one of the `kept` snapshots stands in for it. */
  start(kept: readonly Snapshot[]): Promise<void>;
  list(): readonly string[] | undefined;
  describe(path: string): Promise<RemoteFile | undefined> | RemoteFile | undefined;
  /** Opens a file in the version that was described. It may be read again after it is closed. */
  connect(path: string): Promise<ByteSource>;
}
