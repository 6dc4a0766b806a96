import type { Chunks } from './source.js';

/** Bytes that replace some which were given earlier, such as a checksum that stands before its data. */
export interface Patch {
  readonly position: number;
  readonly bytes: Uint8Array<ArrayBuffer>;
}

/** The bytes of a file, made as they are asked for. */
export interface Outflow {
  readonly chunks: Chunks;
  /** In order of position. The list is complete once the chunks have ended. */
  readonly patches?: readonly Patch[];
}

export async function gatherBlob({ chunks, patches = [] }: Outflow): Promise<Blob> {
  const parts = [];
  for await (const chunk of chunks) parts.push(new Blob([new Uint8Array(chunk)]));
  const draft = new Blob(parts);
  const patched = [];
  let end = 0;
  for (const { position, bytes } of patches) {
    patched.push(draft.slice(end, position), bytes);
    end = position + bytes.length;
  }
  return new Blob([...patched, draft.slice(end)], { type: 'application/octet-stream' });
}
