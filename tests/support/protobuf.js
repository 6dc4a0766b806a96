import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';

/** A protocol buffer from its values by field number. An object is a nested message, and an array a repeated field. */
export function message(fields) {
  const writer = new BinaryWriter();
  for (const [field, values] of Object.entries(fields)) {
    for (const value of [values].flat()) {
      if (typeof value === 'number') writer.tag(Number(field), WireType.Varint).int64(value);
      else if (typeof value === 'string') writer.tag(Number(field), WireType.LengthDelimited).string(value);
      else writer.tag(Number(field), WireType.LengthDelimited).bytes(message(value));
    }
  }
  return writer.finish();
}
