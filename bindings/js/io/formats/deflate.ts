import type { Chunks } from '../bytes/source.js';
import type { Task } from '../task.js';

/** Some runtimes lack both classes, and some only the raw format. */
export function openDeflate<T>(create: (format: CompressionFormat) => T, task: Task): T {
  try {
    return create('deflate-raw');
  } catch (cause) {
    throw task.error('IO', "this runtime has no 'deflate-raw' streams, which a compressed npz needs", cause);
  }
}

/** Raw deflate data. It writes a chunk only when asked for more, because a pipe in Node would run far ahead. */
export async function* deflated(chunks: Chunks, task: Task): AsyncGenerator<Uint8Array> {
  const { readable, writable } = openDeflate((format) => new CompressionStream(format), task);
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
