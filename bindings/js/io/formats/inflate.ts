import type { Chunks } from '../bytes/source.js';

/** Deflate expands up to 1032 times, and a write's output may come all at once, so this bounds a burst. */
const PIECE_BYTES = 2 ** 14;

async function* pieces(chunks: Chunks): AsyncGenerator<Uint8Array<ArrayBuffer>, void> {
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
      yield new Uint8Array(chunk.subarray(at, at + PIECE_BYTES));
    }
  }
}

/**
 * Inflates raw deflate data. It feeds the decompressor only when no output is waiting, because a pipe
 * in Node would run thousands of chunks ahead.
 */
export async function* inflate(
  packed: Chunks,
  damaged: (cause: unknown) => Error,
): AsyncGenerator<Uint8Array> {
  const { readable, writable } = new DecompressionStream('deflate-raw');
  const reader = readable.getReader();
  const writer = writable.getWriter();
  const input = pieces(packed);
  const output: Uint8Array[] = [];
  const state: { hungry: boolean; ended: boolean; failure?: Error } = { hungry: true, ended: false };
  let wake = (): void => {};
  const update = (change: Partial<typeof state>): void => {
    Object.assign(state, change);
    wake();
  };
  const drain = async (): Promise<void> => {
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      output.push(new Uint8Array(read.value.buffer, read.value.byteOffset, read.value.byteLength));
      wake();
    }
  };
  drain().then(
    () => update({ ended: true }),
    (cause: unknown) => update({ failure: damaged(cause) }),
  );

  try {
    for (;;) {
      if (output.length > 0) yield* output.splice(0);
      else if (state.failure) throw state.failure;
      else if (state.ended) return;
      else if (!state.hungry) await new Promise<void>((resolve) => (wake = resolve));
      else {
        const { done, value } = await input.next();
        state.hungry = false;
        // A failed write fails the reader too, which reports it.
        (done ? writer.close() : writer.write(value).then(() => update({ hungry: true }))).catch(() => {});
      }
    }
  } finally {
    reader.cancel().catch(() => {});
    await input.return();
  }
}
