import { BLOCK_FORMATS } from '../core/blocks.generated.js';
import { byteSize } from '../core/dtypes.js';
import { dropSnapshot } from '../core/native.generated.js';
import { readBlocks } from '../tensor/blocks.js';
import { snapshotValues, takeSnapshot } from '../tensor/native.generated.js';
import { type QuantizedTensor, shareQuantized } from '../tensor/quantized.js';
import type { Tensor } from '../tensor/tensor.js';
import { readInto, storageBytes, WORD } from '../tensor/transfer.js';

/** A numeric tensor's values as they are now. The core copies them only if they are about to be written. */
export class Snapshot {
  readonly numBytes: number;
  readonly #address: number;

  constructor(
    private readonly op: string,
    tensor: Tensor,
  ) {
    this.numBytes = tensor.size * byteSize(tensor.dtype);
    this.#address = takeSnapshot(op, tensor);
  }

  /**
   * The bytes in row-major order, passed through `buffer`. A view of the heap could change while the system
   * writes it to a file.
   */
  *chunks(buffer: Uint8Array): Generator<Uint8Array> {
    const step = buffer.length - WORD;
    for (let start = 0; start < this.numBytes; start += step) {
      yield this.#read(start, Math.min(step, this.numBytes - start), buffer);
    }
  }

  drop(): void {
    dropSnapshot(this.op, this.#address);
  }

  #read(start: number, length: number, buffer: Uint8Array): Uint8Array {
    const { op } = this;
    const values = snapshotValues(op, this.#address);
    try {
      const lead = values.isContiguous ? storageBytes(op, values).byteOffset % WORD : 0;
      const chunk = buffer.subarray(lead, lead + length);
      readInto(op, values, start / byteSize(values.dtype), chunk, values.dtype);
      return chunk;
    } finally {
      values.dispose();
    }
  }
}

/** The same for blocks. They never change, so a second handle is enough. */
export class BlockSnapshot {
  readonly numBytes: number;
  readonly #blocks: QuantizedTensor;

  constructor(
    private readonly op: string,
    tensor: QuantizedTensor,
  ) {
    // The caller's scope may end long before the file does.
    this.#blocks = shareQuantized(op, tensor).keep();
    this.numBytes = this.#blocks.numBytes;
  }

  *chunks(buffer: Uint8Array): Generator<Uint8Array> {
    const { bytes } = BLOCK_FORMATS[this.#blocks.format];
    const step = buffer.length - (buffer.length % bytes);
    for (let start = 0; start < this.numBytes; start += step) {
      const chunk = buffer.subarray(0, Math.min(step, this.numBytes - start));
      readBlocks(this.op, this.#blocks, start / bytes, chunk);
      yield chunk;
    }
  }

  drop(): void {
    this.#blocks.dispose();
  }
}
