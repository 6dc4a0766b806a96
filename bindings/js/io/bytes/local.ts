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

export function blobSource(blob: Blob, label: string): ByteSource {
  return {
    label,
    size: blob.size,
    seekCost: 2 ** 18,
    async *chunks(start, end, task) {
      const fail = (error: unknown): never => {
        throw task.error('IO', `cannot read ${label}: ${reasonOf(error)}`, error);
      };
      // Slices bound how far a stream reads ahead.
      for (let position = start; position < Math.min(end, blob.size); position += CHUNK_BYTES) {
        const reader = new StreamReader(
          blob.slice(position, Math.min(position + CHUNK_BYTES, end, blob.size)).stream(),
        );
        try {
          for (let chunk; (chunk = await reader.read().catch(fail));) yield chunk;
        } finally {
          reader.close();
        }
      }
    },
  };
}
