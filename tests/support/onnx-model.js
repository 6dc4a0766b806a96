// An ONNX model of a few operators. The field numbers are those of onnx.proto.
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';

export const ELEMENT_TYPES = { float32: 1, uint8: 2, int8: 3, int64: 7, float16: 10 };
/** The domain of onnxruntime's own operators. */
export const MICROSOFT = 'com.microsoft';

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

/** An integer, text or a list of integers. Field 20 says which. */
function attribute(name, value) {
  if (Array.isArray(value)) return message([1, name], ...value.map((item) => [8, item]), [20, 7]);
  return typeof value === 'string'
    ? message([1, name], [4, value], [20, 3])
    : message([1, name], [3, value], [20, 2]);
}

function node({ operator, domain = '', inputs, outputs = ['out'], attributes = {} }) {
  return message(
    ...inputs.map((name) => [1, name]),
    ...outputs.map((name) => [2, name]),
    [4, operator],
    ...Object.entries(attributes).map(([name, value]) => [5, attribute(name, value)]),
    [7, domain],
  );
}

/** Inputs marked `isWeight` are built in. The output is named `out`, as is a node's unless it names its own. */
export function onnxModel(nodes, inputs, outputType) {
  const graph = message(
    ...nodes.map((each) => [1, node(each)]),
    [2, 'race'],
    ...inputs.map((input) => (input.isWeight ? [5, initializer(input)] : [11, valueInfo(input)])),
    [12, valueInfo({ name: 'out', dtype: outputType })],
  );
  return message([1, 8], [7, graph], [8, message([2, 18])], [8, message([1, MICROSOFT], [2, 1])]);
}
