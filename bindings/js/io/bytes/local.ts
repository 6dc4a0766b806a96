import { reasonOf } from '../text.js';
import { type ByteSource, CHUNK_BYTES } from './source.js';
import { StreamReader } from './stream.js';

export function memorySource(bytes: Uint8Array): ByteSource {
  return {
    label: 'the buffer',
    size: bytes.length,
    seekCost: 2 ** 12,
    *chunks(start, end) {
      for (let position = start; position < Math.min(end, bytes.length); position += CHUNK_BYTES) {
        yield bytes.subarray(position, Math.min(position + CHUNK_BYTES, end));
      }
    },
  };
}

/** The Blobs of jsdom have no `stream`, and in the version that Jest installs only a FileReader reads them. */
function readWhole(blob: Blob): Promise<ArrayBuffer> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as ArrayBuffer);
    reader.onerror = () => reject(reader.error);
    reader.readAsArrayBuffer(blob);
  });
}

export function blobSource(blob: Blob, label: string): ByteSource {
  return {
    label,
    size: blob.size,
    seekCost: 2 ** 18,
    async *chunks(start, end, task) {
      const fail = (error: unknown): never => {
        // A browser reads a file only as it was when picked, and Chromium's streams call that a "network error".
        const reason =
          'lastModified' in blob
            ? 'it was changed, moved or deleted after it was picked; pick it again'
            : reasonOf(error);
        throw task.error('IO', `cannot read ${label}: ${reason}`, error);
      };
      // Slices bound how far a stream reads ahead. `arrayBuffer` would leave three times the garbage.
      for (let position = start; position < Math.min(end, blob.size); position += CHUNK_BYTES) {
        const slice = blob.slice(position, Math.min(position + CHUNK_BYTES, end, blob.size));
        if (typeof slice.stream !== 'function') {
          yield new Uint8Array(await readWhole(slice).catch(fail));
          continue;
        }
        const reader = new StreamReader(slice.stream());
        try {
          for (let chunk; (chunk = await reader.read().catch(fail));) yield chunk;
        } finally {
          reader.close();
        }
      }
    },
  };
}
