// Streams a selection to blocks, with no wide copy of the whole.
import { BLOCK_FORMATS } from '../core/blocks.generated.js';
import { byteSize } from '../core/dtypes.js';
import { quantizeBlocks, writeBlocks } from '../tensor/blocks.js';
import type { QuantizedTensor } from '../tensor/quantized.js';
import { storageBytes } from '../tensor/transfer.js';
import { wholeItems } from './bytes/chunks.js';
import { CHUNK_BYTES } from './bytes/source.js';
import { rowBands } from './elements.js';
import { countedChunks, type Selection, wholeUnits } from './selection.js';
import type { Task } from './task.js';
import { quote } from './text.js';

/** Some whole blocks of the result. */
export interface BlockRun {
  readonly count: number;
  /** Valid until the next run is asked for. */
  writeTo(target: QuantizedTensor, firstBlock: number): void;
}

async function* reorderedChunks(selection: Selection, task: Task): AsyncGenerator<Uint8Array> {
  for await (const band of rowBands({ ...selection, to: selection.from }, task)) {
    const bytes = storageBytes(task.op, band);
    for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
      yield bytes.subarray(start, start + CHUNK_BYTES);
      await task.advance(0);
    }
  }
}

/** The blocks of a selection that has a format: those that are stored, or else its values, quantised. */
export async function* blockRuns(selection: Selection, task: Task): AsyncGenerator<BlockRun> {
  const { stored, from, numBytes } = selection;
  if (numBytes === 0) return;
  const { values, bytes } = BLOCK_FORMATS[selection.format!];
  // So that the error for a NaN says where it is.
  const op = `${task.op}: ${quote(stored.name)}`;
  if (stored.format) {
    for await (const chunk of wholeUnits(selection, task)) {
      yield { count: chunk.length / bytes, writeTo: (target, at) => writeBlocks(op, target, at, chunk) };
    }
    return;
  }
  const inRowOrder = (stored.fortran ? reorderedChunks : countedChunks)(selection, task);
  const swapBytes = stored.bigEndian && !stored.fortran;
  const blockBytes = values * byteSize(from);
  for await (const chunk of wholeItems(inRowOrder, blockBytes)) {
    yield {
      count: chunk.length / blockBytes,
      writeTo: (target, at) => quantizeBlocks(op, target, at, chunk, from, { swapBytes }),
    };
  }
}

export async function fillBlocks(target: QuantizedTensor, selection: Selection, task: Task): Promise<void> {
  let done = 0;
  for await (const run of blockRuns(selection, task)) {
    run.writeTo(target, done);
    done += run.count;
  }
}
