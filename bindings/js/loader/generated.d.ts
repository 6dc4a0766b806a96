// Modules that scripts/build/bundle.js supplies.

declare module '#glue' {
  const createCore: import('./host.js').CreateCore;
  export default createCore;
}

/** bindings/js/loader/installed.cjs */
declare module '#installed' {
  const installed: { folder(): string; glue(): import('./host.js').CreateCore };
  export default installed;
}

declare module '#build' {
  /** The version and a digest of the glue. The binaries carry the same text in a custom section. */
  export const stamp: string;
  export const version: string;
  /** By this the glue knows that it runs in a worker of the pool. */
  export const workerName: string;
  /** The limits of the memory that the binaries import. */
  export const pages: { initial: number; maximum: number };
}

declare module '#binaries' {
  export const binariesInBase64: Record<import('./host.js').BinaryName, string>;
}

declare module '#worker' {
  /** The glue, as text. */
  export const workerSource: string;
}
