import { reasonOf } from '../text.js';
import { type ByteSource, CHUNK_BYTES } from './source.js';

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
      for (let position = start; position < Math.min(end, blob.size); position += CHUNK_BYTES) {
        const slice = blob.slice(position, Math.min(position + CHUNK_BYTES, end, blob.size));
        const buffer = await slice.arrayBuffer().catch((error: unknown) => {
          throw task.error('IO', `cannot read ${label}: ${reasonOf(error)}`, error);
        });
        yield new Uint8Array(buffer);
      }
    },
  };
}
