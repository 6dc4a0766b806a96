// Moves quantised blocks between the heap and JavaScript. Outside the heap they lie as in a GGUF file.
import { BLOCK_FORMATS, type BlockFormat, type QuantizeFormat } from '../core/blocks.generated.js';
import { TRANSFER_BYTES } from '../core/constants.generated.js';
import { type DType, byteSize } from '../core/dtypes.js';
import { TensorError } from '../core/errors.js';
import type { NativeQuantized } from '../core/exchange.js';
import { heapBytes } from '../core/module.js';
import { transferAddress } from '../core/native.generated.js';
import { lifetimeOf } from '../lifetime/handle.js';
import * as native from './native.generated.js';
import type { QuantizedTensor } from './quantized.js';
import type { Tensor } from './tensor.js';

export { BLOCK_FORMATS, type BlockFormat, type QuantizeFormat };

/** It is valid until users' code next runs. */
export function nativeBlocks(op: string, blocks: QuantizedTensor, name = 'the operand'): NativeQuantized {
  const handle = lifetimeOf(blocks)!.native;
  if (handle) return handle as NativeQuantized;
  throw new TensorError('DISPOSED', `${op}: ${name}, ${blocks.format} [${blocks.shape}], has been disposed`);
}

/** Cuts `bytes` into as many blocks as the transfer buffer holds, and gives each piece with its place there. */
function forEachPiece(
  op: string,
  bytes: Uint8Array,
  blockBytes: number,
  move: (piece: Uint8Array, buffer: Uint8Array, first: number, count: number) => void,
): void {
  const most = TRANSFER_BYTES - (TRANSFER_BYTES % blockBytes);
  for (let done = 0; done < bytes.length; done += most) {
    const piece = bytes.subarray(done, done + most);
    move(piece, heapBytes(transferAddress(op), piece.length), done / blockBytes, piece.length / blockBytes);
  }
}

/** For a tensor that users do not have yet. `bytes` are whole blocks. */
export function writeBlocks(
  op: string,
  target: QuantizedTensor,
  firstBlock: number,
  bytes: Uint8Array,
): void {
  forEachPiece(op, bytes, BLOCK_FORMATS[target.format].bytes, (piece, buffer, first, count) => {
    buffer.set(piece);
    native.copyBlocksIn(op, nativeBlocks(op, target), firstBlock + first, count);
  });
}

/** Fills `bytes`, which are outside the heap, with whole blocks. */
export function readBlocks(op: string, source: QuantizedTensor, firstBlock: number, bytes: Uint8Array): void {
  forEachPiece(op, bytes, BLOCK_FORMATS[source.format].bytes, (piece, buffer, first, count) => {
    native.copyBlocksOut(op, nativeBlocks(op, source), firstBlock + first, count);
    piece.set(buffer);
  });
}

/** As `writeBlocks`, from the values of whole blocks, as elements of `from`. */
export function quantizeBlocks(
  op: string,
  target: QuantizedTensor,
  firstBlock: number,
  bytes: Uint8Array,
  from: DType,
  { swapBytes = false } = {},
): void {
  const blockBytes = BLOCK_FORMATS[target.format].values * byteSize(from);
  forEachPiece(op, bytes, blockBytes, (piece, buffer, first, count) => {
    buffer.set(piece);
    native.quantizeIn(op, nativeBlocks(op, target), firstBlock + first, count, from, swapBytes);
  });
}

/** Decodes whole blocks to the row-major positions from `start` on. */
export function decodeBlocks(
  op: string,
  target: Tensor,
  start: number,
  bytes: Uint8Array,
  format: BlockFormat,
): void {
  const block = BLOCK_FORMATS[format];
  forEachPiece(op, bytes, block.bytes, (piece, buffer, first, count) => {
    buffer.set(piece);
    native.decodeIn(op, target, start + first * block.values, count, format);
  });
}
