// Moves quantised blocks between the heap and JavaScript. Outside the heap they lie as in a GGUF file.
import { BLOCK_FORMATS, type BlockFormat, type QuantizeFormat } from '../core/blocks.generated.js';
import { TRANSFER_BYTES } from '../core/constants.generated.js';
import { type DType, byteSize } from '../core/dtypes.js';
import { TensorError } from '../core/errors.js';
import type { NativeQuantized } from '../core/exchange.js';
import { heapBytes } from '../core/module.js';
import { transferAddress } from '../core/native.generated.js';
import { type Handle, lifetimeOf } from '../lifetime/handle.js';
import * as native from './native.generated.js';
import type { Tensor } from './tensor.js';
import { WORD } from './transfer.js';

export const QUANTIZE_FORMATS = (Object.keys(BLOCK_FORMATS) as BlockFormat[]).filter(
  (format): format is QuantizeFormat => BLOCK_FORMATS[format].canEncode,
);

/** A `QuantizedTensor`, whose own methods call these functions. */
type Blocks = Handle & { readonly format: BlockFormat; readonly shape: readonly number[] };

/** It is valid until users' code next runs. */
export function nativeBlocks(op: string, blocks: Blocks, name = 'the operand'): NativeQuantized {
  const handle = lifetimeOf(blocks)!.native;
  if (handle) return handle as NativeQuantized;
  throw new TensorError('DISPOSED', `${op}: ${name}, ${blocks.format} [${blocks.shape}], has been disposed`);
}

/**
 * Cuts `bytes` into as many blocks as the transfer buffer holds. Gives each piece with its place there, which is
 * `offset` bytes in.
 */
function forEachPiece(
  op: string,
  bytes: Uint8Array,
  blockBytes: number,
  move: (piece: Uint8Array, buffer: Uint8Array, first: number, count: number, offset: number) => void,
): void {
  const most = TRANSFER_BYTES - (TRANSFER_BYTES % blockBytes);
  for (let done = 0; done < bytes.length; done += most) {
    const piece = bytes.subarray(done, done + most);
    const offset = piece.byteOffset % WORD;
    const buffer = heapBytes(transferAddress(op) + offset, piece.length);
    move(piece, buffer, done / blockBytes, piece.length / blockBytes, offset);
  }
}

/** For a tensor that users do not have yet. `bytes` are whole blocks. */
export function writeBlocks(op: string, target: Blocks, firstBlock: number, bytes: Uint8Array): void {
  forEachPiece(op, bytes, BLOCK_FORMATS[target.format].bytes, (piece, buffer, first, count, offset) => {
    buffer.set(piece);
    native.copyBlocksIn(op, nativeBlocks(op, target), firstBlock + first, count, offset);
  });
}

/** Fills `bytes`, which are outside the heap, with whole blocks. */
export function readBlocks(op: string, source: Blocks, firstBlock: number, bytes: Uint8Array): void {
  forEachPiece(op, bytes, BLOCK_FORMATS[source.format].bytes, (piece, buffer, first, count, offset) => {
    native.copyBlocksOut(op, nativeBlocks(op, source), firstBlock + first, count, offset);
    piece.set(buffer);
  });
}

/** As `writeBlocks`, from the values of whole blocks, as elements of `from`. */
export function quantizeBlocks(
  op: string,
  target: Blocks,
  firstBlock: number,
  bytes: Uint8Array,
  from: DType,
  { swapBytes = false } = {},
): void {
  const blockBytes = BLOCK_FORMATS[target.format].values * byteSize(from);
  forEachPiece(op, bytes, blockBytes, (piece, buffer, first, count, offset) => {
    buffer.set(piece);
    native.quantizeIn(op, nativeBlocks(op, target), firstBlock + first, count, offset, from, swapBytes);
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
  forEachPiece(op, bytes, block.bytes, (piece, buffer, first, count, offset) => {
    buffer.set(piece);
    native.decodeIn(op, target, start + first * block.values, count, offset, format);
  });
}
