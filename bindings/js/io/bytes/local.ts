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

type Transferable = ArrayBuffer & { transfer?(length: number): unknown };

/** The Blobs of jsdom have no `stream`, and in the version that Jest installs only a FileReader reads them. */
function readWhole(blob: Blob): Promise<Transferable> {
  if (typeof blob.arrayBuffer === 'function') return blob.arrayBuffer();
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
        throw task.error('IO', `cannot read ${label}: ${reasonOf(error)}`, error);
      };
      for (let position = start; position < Math.min(end, blob.size); position += CHUNK_BYTES) {
        const slice = blob.slice(position, Math.min(position + CHUNK_BYTES, end, blob.size));
        const buffer = await readWhole(slice).catch(fail);
        yield new Uint8Array(buffer);
        // Frees it now. The collector would let 64 MB pile up.
        buffer.transfer?.(0);
      }
    },
  };
}
