import type { Chunks } from '../bytes/source.js';

/** Raw deflate data. It writes a chunk only when asked for more, because a pipe in Node would run far ahead. */
export async function* deflated(chunks: Chunks): AsyncGenerator<Uint8Array> {
  const { readable, writable } = new CompressionStream('deflate-raw');
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  const output: Uint8Array[] = [];
  const draining = (async () => {
    for (let read; !(read = await reader.read()).done;) output.push(new Uint8Array(read.value));
  })();
  draining.catch(() => {});
  try {
    for await (const chunk of chunks) {
      // A copy, since the chunk is borrowed and may be shared memory.
      await writer.write(new Uint8Array(chunk));
      yield* output.splice(0);
    }
    await writer.close();
    await draining;
    yield* output;
  } finally {
    reader.cancel().catch(() => {});
  }
}
