import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { MAX_PARTIAL_RANK } from '../core/constants.generated.js';
import { TensorError } from '../core/errors.js';
import { decodeMessage, readFields } from './wire.js';

const DIM = 2;
const UNKNOWN_RANK = 3;
const DIM_SIZE = 1;

/** A serialised TensorShapeProto. `null` is an unknown rank, and -1 an unknown size. */
export function encodeShapeProto(sizes: readonly number[] | null): Uint8Array<ArrayBuffer> {
  const writer = new BinaryWriter();
  if (!sizes) writer.tag(UNKNOWN_RANK, WireType.Varint).bool(true);
  for (const size of sizes ?? []) {
    writer.tag(DIM, WireType.LengthDelimited).fork();
    if (size !== 0) writer.tag(DIM_SIZE, WireType.Varint).int64(size);
    writer.join();
  }
  return writer.finish();
}

function decodeSize(op: string, dim: Uint8Array): number {
  let size = 0n;
  readFields(dim, (reader, field, wireType) => {
    if (field !== DIM_SIZE) return false;
    // Skipped as an unknown field, it would let a SavedModel pass for an empty tensor.
    if (wireType !== WireType.Varint) throw new Error('a size is not a number');
    size = BigInt(reader.int64());
    return true;
  });
  if (size < -1n || size > Number.MAX_SAFE_INTEGER) {
    throw new TensorError('SHAPE', `${op}: a size must be from -1 to 2^53-1, got ${size}`);
  }
  return Number(size);
}

/** The sizes in a serialised TensorShapeProto. `null` is an unknown rank, and -1 an unknown size. */
export function decodeShapeProto(op: string, message: unknown): number[] | null {
  return decodeMessage(op, 'TensorShapeProto', message, (bytes) => {
    const shape = { sizes: [] as number[], unknownRank: false };
    readFields(bytes, (reader, field, wireType) => {
      if (field === UNKNOWN_RANK && wireType === WireType.Varint) shape.unknownRank = reader.bool();
      else if (field === DIM && wireType === WireType.LengthDelimited)
        shape.sizes.push(decodeSize(op, reader.bytes()));
      else return false;
      if (shape.sizes.length > MAX_PARTIAL_RANK) {
        throw new TensorError('SHAPE', `${op}: a shape has at most ${MAX_PARTIAL_RANK} sizes`);
      }
      return true;
    });
    if (shape.unknownRank && shape.sizes.length > 0) {
      throw new TensorError('SHAPE', `${op}: a shape of unknown rank cannot have sizes`);
    }
    return shape.unknownRank ? null : shape.sizes;
  });
}
