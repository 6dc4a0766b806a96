import { BinaryReader, type WireType } from '@bufbuild/protobuf/wire';
import { describe } from '../core/checks.js';
import { TensorError } from '../core/errors.js';
import { bytesOf } from '../core/arrays.js';

/** Reads a field that it knows and gives true, or gives false to have the field skipped. */
export type FieldReader = (reader: BinaryReader, field: number, wireType: WireType) => boolean;

export function readFields(bytes: Uint8Array, readField: FieldReader): void {
  const reader = new BinaryReader(bytes);
  while (reader.pos < reader.len) {
    const [field, wireType] = reader.tag();
    if (!readField(reader, field, wireType)) reader.skip(wireType, field);
  }
}

/** Runs `decode` on a caller's bytes, and turns the wire library's errors into `FORMAT`. */
export function decodeMessage<T>(
  op: string,
  type: string,
  value: unknown,
  decode: (bytes: Uint8Array) => T,
): T {
  const bytes = bytesOf(value);
  if (!bytes)
    throw new TensorError('ARGUMENT', `${op}: needs the bytes of a ${type}, got ${describe(value)}`);
  try {
    return decode(bytes);
  } catch (cause) {
    if (cause instanceof TensorError) throw cause;
    const reason = (cause as Error).message;
    throw new TensorError('FORMAT', `${op}: the bytes are truncated, or not a ${type}: ${reason}`, { cause });
  }
}
