// An ONNX model of one operator. The field numbers are those of onnx.proto.
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';

export const ELEMENT_TYPES = { float32: 1, float16: 10 };
const INTEGER_ATTRIBUTE = 2;

/** Takes [field, value] pairs. A value is an integer, text, or the bytes of a message. */
function message(...fields) {
  const writer = new BinaryWriter();
  for (const [field, value] of fields) {
    if (typeof value === 'number') writer.tag(field, WireType.Varint).int64(value);
    else writer.tag(field, WireType.LengthDelimited)[typeof value === 'string' ? 'string' : 'bytes'](value);
  }
  return writer.finish();
}

function valueInfo({ name, dtype, shape }) {
  const dimensions = shape ? [[2, message(...shape.map((size) => [1, message([1, size])]))]] : [];
  return message([1, name], [2, message([1, message([1, ELEMENT_TYPES[dtype]], ...dimensions)])]);
}

function initializer({ name, dtype, shape, data }) {
  return message(
    ...shape.map((size) => [1, size]),
    [2, ELEMENT_TYPES[dtype]],
    [8, name],
    [9, new Uint8Array(data.buffer)],
  );
}

/** Inputs marked `isWeight` are built in. The output is named `out`. */
export function onnxModel(operator, inputs, attributes, outputType) {
  const node = message(
    ...inputs.map(({ name }) => [1, name]),
    [2, 'out'],
    [4, operator],
    ...Object.entries(attributes).map(([name, value]) => [
      5,
      message([1, name], [3, value], [20, INTEGER_ATTRIBUTE]),
    ]),
  );
  const graph = message(
    [1, node],
    [2, operator],
    ...inputs.map((input) => (input.isWeight ? [5, initializer(input)] : [11, valueInfo(input)])),
    [12, valueInfo({ name: 'out', dtype: outputType })],
  );
  return message([1, 8], [7, graph], [8, message([2, 17])]);
}
