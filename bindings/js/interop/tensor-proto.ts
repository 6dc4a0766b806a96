import { refuseSurplus } from '../core/arity.js';
import { BinaryReader, BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { byteSize, type DType } from '../core/dtypes.js';
import { TensorError } from '../core/errors.js';
import { core } from '../core/module.js';
import { elementCount } from '../core/sizes.js';
import { concatenate } from '../io/bytes/chunks.js';
import { MAX_STRINGS } from '../io/formats/container.js';
import { scope } from '../lifetime/scope.js';
import { zeros } from '../tensor/create.js';
import { nativeOf, type Tensor } from '../tensor/tensor.js';
import { fromStringBytes, readElements, toStringBytes, writeElements } from '../tensor/transfer.js';
import { decodeShapeProto, encodeShapeProto } from './shape-proto.js';
import { decodeMessage, readFields } from './wire.js';

const OP = 'fromTensorProto';
const FIELD = { dtype: 1, shape: 2, content: 4, strings: 8, float8: 18 };
/** Adding this to a DataType gives its reference variant, which holds the same values. */
const REFERENCE_OFFSET = 100;
/** A few bytes can describe any number of repeated values. */
const MAX_REPEATED_BYTES = 2 ** 30;
const MAX_MESSAGE_BYTES = 2 ** 31 - 1;

/** The DataType number, the field that lists the values, and the wire type of one such value. */
type TypeRow = readonly [code: number, listField: number, wireType: WireType];

const TYPES: Readonly<Partial<Record<DType, TypeRow>>> = {
  float32: [1, 5, WireType.Bit32],
  float64: [2, 6, WireType.Bit64],
  int32: [3, 7, WireType.Varint],
  uint8: [4, 7, WireType.Varint],
  int16: [5, 7, WireType.Varint],
  int8: [6, 7, WireType.Varint],
  string: [7, FIELD.strings, WireType.LengthDelimited],
  int64: [9, 10, WireType.Varint],
  bool: [10, 11, WireType.Varint],
  bfloat16: [14, 13, WireType.Varint],
  uint16: [17, 7, WireType.Varint],
  float16: [19, 13, WireType.Varint],
  uint32: [22, 16, WireType.Varint],
  uint64: [23, 17, WireType.Varint],
  float8_e5m2: [24, FIELD.float8, WireType.LengthDelimited],
  float8_e4m3fn: [25, FIELD.float8, WireType.LengthDelimited],
};

const FOREIGN_TYPES: Readonly<Record<number, string>> = {
  8: 'complex64',
  11: 'qint8',
  12: 'quint8',
  13: 'qint32',
  15: 'qint16',
  16: 'quint16',
  18: 'complex128',
  20: 'resource',
  21: 'variant',
  26: 'float8_e4m3fnuz',
  27: 'float8_e4m3b11fnuz',
  28: 'float8_e5m2fnuz',
  29: 'int4',
  30: 'uint4',
  31: 'int2',
  32: 'uint2',
  33: 'float4_e2m1fn',
};

interface Header {
  readonly dtype: DType;
  readonly shape: number[];
  readonly content: Uint8Array;
}

const invalid = (text: string): TensorError => new TensorError('FORMAT', `${OP}: ${text}`);

function rowOf(dtype: DType, op = OP): TypeRow {
  const row = TYPES[dtype];
  if (!row) throw new TensorError('DTYPE', `${op}: TensorFlow has no ${dtype}`);
  return row;
}

function dtypeOf(code: number): DType {
  const plain = code > REFERENCE_OFFSET ? code - REFERENCE_OFFSET : code;
  const dtype = (Object.keys(TYPES) as DType[]).find((name) => rowOf(name)[0] === plain);
  if (dtype) return dtype;
  if (code === 0) throw invalid("the bytes have no dtype, so they are not TensorFlow's TensorProto");
  throw new TensorError(
    'DTYPE',
    `${OP}: halftensor has no dtype for ${FOREIGN_TYPES[plain] ?? `DataType ${code}`}`,
  );
}

function readHeader(bytes: Uint8Array): Header {
  let code = 0;
  let content: Uint8Array = new Uint8Array(0);
  const shapeParts: Uint8Array[] = [];
  readFields(bytes, (reader, field, wireType) => {
    const isBytes = wireType === WireType.LengthDelimited;
    if (field === FIELD.dtype && wireType === WireType.Varint) code = reader.int32();
    else if (field === FIELD.shape && isBytes) shapeParts.push(reader.bytes());
    else if (field === FIELD.content && isBytes) content = reader.bytes();
    // ONNX keeps a number in this field, and its other fields would be misread without complaint.
    else if (field === FIELD.shape) throw invalid("the bytes look like ONNX's TensorProto, not TensorFlow's");
    else return false;
    return true;
  });
  const dtype = dtypeOf(code);
  const shape = decodeShapeProto(OP, concatenate(shapeParts));
  if (!shape || shape.includes(-1)) throw new TensorError('SHAPE', `${OP}: the shape is not fully defined`);
  return { dtype, shape, content };
}

/** Calls `visit` with each run of wire values in a repeated field, whether it is packed or not. */
function visitList(bytes: Uint8Array, dtype: DType, visit: (run: Uint8Array) => void): void {
  const [, listField, valueType] = rowOf(dtype);
  readFields(bytes, (reader, field, wireType) => {
    if (field !== listField) return false;
    if (wireType === WireType.LengthDelimited) visit(reader.bytes());
    else if (wireType === valueType) visit(reader.skip(wireType));
    else return false;
    return true;
  });
}

/** The low bytes of each varint, which for a 16-bit float are its bits. */
function fromVarints(run: Uint8Array, dtype: DType): Uint8Array {
  const itemSize = byteSize(dtype);
  const bytes = new Uint8Array(run.length * itemSize);
  const view = new DataView(bytes.buffer);
  const reader = new BinaryReader(run);
  let at = 0;
  for (; reader.pos < reader.len; at += itemSize) {
    if (itemSize === 8) view.setBigUint64(at, BigInt(reader.uint64()), true);
    else if (itemSize === 4) view.setInt32(at, reader.int32(), true);
    else if (itemSize === 2) view.setInt16(at, reader.int32(), true);
    else view.setInt8(at, dtype === 'bool' ? Number(reader.bool()) : reader.int32());
  }
  return bytes.subarray(0, at);
}

function listedBytes(bytes: Uint8Array, dtype: DType): Uint8Array {
  const [, listField, wireType] = rowOf(dtype);
  let runs: Uint8Array[] = [];
  visitList(bytes, dtype, (run) => {
    const values = wireType === WireType.Varint ? fromVarints(run, dtype) : run;
    if (values.length % byteSize(dtype) !== 0) throw invalid(`a list of ${dtype} ends within a value`);
    // float8_val is one byte string, of which the last given counts.
    if (listField === FIELD.float8) runs = [];
    runs.push(values);
  });
  return concatenate(runs);
}

function repeatLast(tensor: Tensor, given: number): void {
  scope(() => {
    const flat = tensor.flatten();
    flat.slice(`${given}:`).copyFrom(flat.get(given - 1));
  });
}

function decodeNumbers(bytes: Uint8Array, { dtype, shape, content }: Header): Tensor {
  const numBytes = elementCount(shape) * byteSize(dtype);
  if (numBytes > 0 && content.length > 0 && content.length !== numBytes) {
    throw invalid(
      `${dtype} [${shape.join()}] is ${numBytes} bytes, but tensor_content has ${content.length}`,
    );
  }
  const values = (content.length > 0 ? content : listedBytes(bytes, dtype)).subarray(0, numBytes);
  if (numBytes - values.length > MAX_REPEATED_BYTES) {
    const problem = `${bytes.length} bytes describe ${numBytes} by repeating a value`;
    throw new TensorError('OUT_OF_MEMORY', `${OP}: ${problem}; the limit is ${MAX_REPEATED_BYTES}`);
  }
  const tensor = zeros(shape, { dtype });
  try {
    if (values.length > 0) writeElements(OP, tensor, 0, values, dtype);
    if (values.length > 0 && values.length < numBytes) repeatLast(tensor, values.length / byteSize(dtype));
    return tensor;
  } catch (error) {
    tensor.dispose();
    throw error;
  }
}

/** Strings in tensor_content: every length, and then every string. */
function splitContent(content: Uint8Array, count: number): Uint8Array[] {
  const reader = new BinaryReader(content);
  const lengths = Array.from({ length: count }, () => reader.uint32());
  let end = reader.pos;
  const strings = lengths.map((length) => content.subarray(end, (end += length)));
  if (end !== content.length) throw invalid('the lengths of the strings do not add up to tensor_content');
  return strings;
}

function decodeStrings(bytes: Uint8Array, { shape, content }: Header): Tensor {
  const count = elementCount(shape);
  if (count > MAX_STRINGS) throw invalid(`the tensor has ${count} strings; the limit is ${MAX_STRINGS}`);
  if (count > 0 && content.length > 0) return fromStringBytes(OP, splitContent(content, count), shape);
  const strings: Uint8Array[] = [];
  visitList(bytes, 'string', (string) => strings.length < count && strings.push(string));
  const last = strings.at(-1) ?? new Uint8Array(0);
  if ((count - strings.length) * last.length > MAX_REPEATED_BYTES) {
    const problem = `a string of ${last.length} bytes is repeated ${count - strings.length} times`;
    throw new TensorError('OUT_OF_MEMORY', `${OP}: ${problem}; the limit is ${MAX_REPEATED_BYTES} bytes`);
  }
  while (strings.length < count) strings.push(last);
  return fromStringBytes(OP, strings, shape);
}

/**
 * Reads a serialised TensorFlow `TensorProto`, from `tensor_content` or from the list for its dtype.
 * As in TensorFlow, the last value of a short list fills the rest, and an empty list gives zeros.
 */
export function fromTensorProto(message: ArrayBufferLike | ArrayBufferView): Tensor {
  refuseSurplus('fromTensorProto', arguments, 1);
  core(OP);
  return decodeMessage(OP, 'TensorProto', message, (bytes) => {
    const header = readHeader(bytes);
    return header.dtype === 'string' ? decodeStrings(bytes, header) : decodeNumbers(bytes, header);
  });
}

export function toTensorProto(tensor: Tensor): Uint8Array<ArrayBuffer> {
  const op = 'toTensorProto';
  nativeOf(op, tensor);
  const { dtype, shape, size, numBytes } = tensor;
  if (numBytes > MAX_MESSAGE_BYTES) {
    throw new TensorError(
      'ARGUMENT',
      `${op}: a protocol buffer holds under 2 GiB, and the tensor has ${numBytes} bytes`,
    );
  }
  const writer = new BinaryWriter();
  writer.tag(FIELD.dtype, WireType.Varint).int32(rowOf(dtype, op)[0]);
  writer.tag(FIELD.shape, WireType.LengthDelimited).bytes(encodeShapeProto(shape));
  if (dtype === 'string') {
    for (const string of toStringBytes(op, tensor))
      writer.tag(FIELD.strings, WireType.LengthDelimited).bytes(string);
  } else {
    const content = readElements(op, tensor, 0, size, dtype);
    if (size > 0) writer.tag(FIELD.content, WireType.LengthDelimited).bytes(content);
  }
  return writer.finish();
}
