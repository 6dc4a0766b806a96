import type { Chunks } from './source.js';

const BATCH_BYTES = 2 ** 16;

export function concatenate(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let position = 0;
  for (const part of parts) {
    whole.set(part, position);
    position += part.length;
  }
  return whole;
}

/** Copies `chunks` to one array. Memory is taken as bytes arrive, never on a header's word. */
export async function collect(chunks: Chunks): Promise<Uint8Array<ArrayBuffer>> {
  const parts = [];
  for await (const chunk of chunks) parts.push(new Uint8Array(chunk));
  return parts.length === 1 ? parts[0]! : concatenate(parts);
}

/** The same bytes with the small chunks joined, since each write has a cost of its own. */
export async function* batched(chunks: Chunks): AsyncGenerator<Uint8Array> {
  const batch = new Uint8Array(BATCH_BYTES);
  let held = 0;
  for await (const chunk of chunks) {
    if (held > 0 && held + chunk.length > BATCH_BYTES) {
      yield batch.subarray(0, held);
      held = 0;
    }
    if (chunk.length > BATCH_BYTES) yield chunk;
    else {
      batch.set(chunk, held);
      held += chunk.length;
    }
  }
  if (held > 0) yield batch.subarray(0, held);
}

/** The same bytes, cut so that no element of `itemSize` bytes is split between two chunks. */
export async function* wholeItems(chunks: Chunks, itemSize: number): AsyncGenerator<Uint8Array> {
  const carry = new Uint8Array(itemSize);
  let held = 0;
  for await (let chunk of chunks) {
    if (held > 0) {
      const missing = chunk.subarray(0, itemSize - held);
      carry.set(missing, held);
      held += missing.length;
      if (held < itemSize) continue;
      yield carry;
      chunk = chunk.subarray(missing.length);
    }
    held = chunk.length % itemSize;
    if (chunk.length > held) yield chunk.subarray(0, chunk.length - held);
    carry.set(chunk.subarray(chunk.length - held));
  }
}

/** The first `length` bytes of every `period` bytes. */
export async function* periodic(chunks: Chunks, length: number, period: number): AsyncGenerator<Uint8Array> {
  let phase = 0;
  let kept = new Uint8Array(0);
  for await (const chunk of chunks) {
    if (kept.length < chunk.length) kept = new Uint8Array(chunk.length);
    let count = 0;
    for (let run = -phase; run < chunk.length; run += period) {
      const piece = chunk.subarray(Math.max(run, 0), Math.max(run + length, 0));
      kept.set(piece, count);
      count += piece.length;
    }
    phase = (phase + chunk.length) % period;
    if (count > 0) yield kept.subarray(0, count);
  }
}
