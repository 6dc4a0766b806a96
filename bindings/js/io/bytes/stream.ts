type Transferable = ArrayBufferLike & { transfer?(length: number): unknown };

/** Only a byte stream is sure to give its chunks away. Another may pass on buffers that a caller still holds. */
function isByteStream(stream: ReadableStream): boolean {
  try {
    stream.getReader({ mode: 'byob' }).releaseLock();
    return true;
  } catch {
    return false;
  }
}

/** Reads a stream, and frees each chunk when the next is asked for. The collector would let 64 MB pile up. */
export class StreamReader {
  readonly #ownsChunks: boolean;
  readonly #reader: ReadableStreamDefaultReader<Uint8Array>;
  #last: Transferable | undefined;

  constructor(stream: ReadableStream<Uint8Array>) {
    this.#ownsChunks = isByteStream(stream);
    this.#reader = stream.getReader();
  }

  /** The next chunk, or nothing at the end. */
  async read(): Promise<Uint8Array | undefined> {
    this.#last?.transfer?.(0);
    this.#last = undefined;
    const { value } = await this.#reader.read();
    if (this.#ownsChunks) this.#last = value?.buffer;
    return value && new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  }

  /** Not awaited: cancelling one branch of a cloned response settles only when the other is done. */
  close(isAtEnd = false): void {
    // A body that is seen to end leaves its connection and its cache entry usable.
    Promise.resolve(isAtEnd && this.#reader.read())
      .then(() => this.#reader.cancel())
      .catch(() => {});
  }
}
