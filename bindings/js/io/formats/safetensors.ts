import type { DType } from '../../core/dtypes.js';
import { elementCount } from '../../core/sizes.js';
import type { Input } from '../bytes/input.js';
import type { Task } from '../task.js';
import { quote } from '../text.js';
import {
  type Container,
  type Encoded,
  isRecord,
  isShape,
  MAX_HEADER_BYTES,
  type OutgoingTensor,
  type StoredTensor,
} from './container.js';
import { parseJson } from './json.js';

const METADATA_KEY = '__metadata__';
const LENGTH_BYTES = 8;

type TypeRow = readonly [code: string, bits: number, dtype: DType | null, foreignName?: string];

/** In the reference writer's order. Widest first keeps every tensor aligned. */
const TYPES: readonly TypeRow[] = [
  ['U64', 64, 'uint64'],
  ['I64', 64, 'int64'],
  ['F64', 64, 'float64'],
  ['C64', 64, null, 'complex64'],
  ['F32', 32, 'float32'],
  ['U32', 32, 'uint32'],
  ['I32', 32, 'int32'],
  ['BF16', 16, 'bfloat16'],
  ['F16', 16, 'float16'],
  ['U16', 16, 'uint16'],
  ['I16', 16, 'int16'],
  ['F8_E5M2FNUZ', 8, null, 'float8_e5m2fnuz'],
  ['F8_E4M3FNUZ', 8, null, 'float8_e4m3fnuz'],
  ['F8_E8M0', 8, null, 'float8_e8m0fnu'],
  ['F8_E4M3', 8, 'float8_e4m3fn'],
  ['F8_E5M2', 8, 'float8_e5m2'],
  ['I8', 8, 'int8'],
  ['U8', 8, 'uint8'],
  ['F6_E3M2', 6, null, 'float6_e3m2fn'],
  ['F6_E2M3', 6, null, 'float6_e2m3fn'],
  ['F4', 4, null, 'float4_e2m1fn'],
  ['BOOL', 8, 'bool'],
];

const nameOf = ([, , dtype, foreignName]: TypeRow): string | undefined => dtype ?? foreignName;
const rowOf = (typeName: string): number => TYPES.findIndex((row) => nameOf(row) === typeName);

export function safetensorsHolds(typeName: string): boolean {
  return rowOf(typeName) >= 0;
}

/** The format has no signature, but no other starts with a small 64-bit number and then JSON. */
export function isSafetensors(head: Uint8Array): boolean {
  const startsJson =
    head.length === LENGTH_BYTES || /[{\s]/.test(String.fromCharCode(head[LENGTH_BYTES] ?? 0));
  return startsJson && head.subarray(4, LENGTH_BYTES).every((byte) => byte === 0);
}

function parseEntry(name: string, entry: unknown, dataStart: number, input: Input, task: Task): StoredTensor {
  const invalid = (text: string): Error =>
    input.invalid(task, `has a bad header: tensor ${quote(name)} ${text}`);
  const {
    dtype: code,
    shape,
    data_offsets: offsets,
  } = isRecord(entry) ? entry : ({} as Record<string, unknown>);
  if (typeof code !== 'string') throw invalid('has no dtype');
  if (!isShape(shape)) throw invalid('has no valid shape');
  if (!isShape(offsets) || offsets.length !== 2 || offsets[0]! > offsets[1]!) {
    throw invalid('has no valid data_offsets');
  }
  const numBytes = offsets[1]! - offsets[0]!;
  // A type from a later version of the format is listed like any other that we lack.
  const row = TYPES.find(([known]) => known === code);
  const needed = row ? (elementCount(shape) * row[1]) / 8 : numBytes;
  if (needed !== numBytes)
    throw invalid(`is ${code} [${shape.join()}], which is ${needed} bytes, but has ${numBytes}`);
  const typeName = (row && nameOf(row)) ?? `unknown (${code})`;
  return { name, dtype: row?.[2] ?? null, typeName, shape, input, offset: dataStart + offsets[0]!, numBytes };
}

export async function readSafetensors(input: Input, task: Task): Promise<Container> {
  const lengthField = await input.header(LENGTH_BYTES, task);
  const length = new DataView(lengthField.buffer, lengthField.byteOffset).getBigUint64(0, true);
  if (length > MAX_HEADER_BYTES) {
    throw input.invalid(task, `promises a header of ${length} bytes; the limit is ${MAX_HEADER_BYTES}`);
  }
  const headerBytes = LENGTH_BYTES + Number(length);
  const text = (await input.header(headerBytes, task)).subarray(LENGTH_BYTES);
  const header = parseJson(text, 'has a header that is not JSON', input, task);
  if (!isRecord(header)) throw input.invalid(task, 'has a header that is not a JSON object');

  const metadata = header[METADATA_KEY] ?? {};
  if (!isRecord(metadata) || Object.values(metadata).some((value) => typeof value !== 'string')) {
    throw input.invalid(task, `has a bad header: ${METADATA_KEY} must map strings to strings`);
  }
  const tensors = Object.entries(header)
    .filter(([name]) => name !== METADATA_KEY)
    .map(([name, entry]) => parseEntry(name, entry, headerBytes, input, task))
    .sort((a, b) => a.offset - b.offset || a.numBytes - b.numBytes);

  let end = headerBytes;
  for (const { name, offset, numBytes } of tensors) {
    if (offset !== end) {
      const fault = offset < end ? 'overlaps another' : 'follows a gap, or a name is used twice';
      throw input.invalid(task, `has a bad header: tensor ${quote(name)} ${fault}`);
    }
    end += numBytes;
  }
  if (!Number.isSafeInteger(end)) throw input.invalid(task, 'has a bad header: its sizes overflow');
  await input.require(end, task);
  if (input.size !== null && input.size > end) {
    throw input.invalid(
      task,
      `has ${input.size - end} bytes after its last tensor, which safetensors forbids`,
    );
  }
  return {
    format: 'safetensors',
    label: input.label,
    metadata: metadata as Record<string, string>,
    tensors: new Map(tensors.map((tensor) => [tensor.name, tensor])),
    headerBytes,
    close: () => input.close(),
  };
}

/** UTF-8 order, which differs from JavaScript's own beyond U+FFFF. */
function compareBytes(a: Uint8Array, b: Uint8Array): number {
  const at = a.findIndex((byte, index) => byte !== b[index]);
  return at < 0 ? a.length - b.length : a[at]! - (b[at] ?? -1);
}

/** Gives the bytes that the reference writer gives. */
export function encodeSafetensors(
  tensors: readonly OutgoingTensor[],
  metadata: Readonly<Record<string, string>>,
  task: Task,
): Encoded {
  const encoder = new TextEncoder();
  const sorted = tensors
    .map((tensor) => {
      if ('strings' in tensor) {
        throw task.error('DTYPE', `safetensors cannot hold the string tensor ${quote(tensor.name)}; npz can`);
      }
      if (!safetensorsHolds(tensor.typeName)) {
        throw task.error(
          'DTYPE',
          `safetensors cannot hold the ${tensor.typeName} tensor ${quote(tensor.name)}`,
        );
      }
      if (tensor.name === METADATA_KEY)
        throw task.error('ARGUMENT', `safetensors reserves the name ${METADATA_KEY}`);
      return { tensor, row: rowOf(tensor.typeName), key: encoder.encode(tensor.name) };
    })
    .sort((a, b) => a.row - b.row || compareBytes(a.key, b.key));

  // Joined by hand, because an object would move a name such as "2" to the front.
  const members = Object.keys(metadata).length > 0 ? [`"${METADATA_KEY}":${JSON.stringify(metadata)}`] : [];
  let dataBytes = 0;
  for (const { tensor, row } of sorted) {
    const entry = {
      dtype: TYPES[row]![0],
      shape: tensor.shape,
      data_offsets: [dataBytes, dataBytes + tensor.numBytes],
    };
    members.push(`${JSON.stringify(tensor.name)}:${JSON.stringify(entry)}`);
    dataBytes += tensor.numBytes;
  }
  const text = encoder.encode(`{${members.join()}}`);
  const length = Math.ceil(text.length / 8) * 8;
  if (length > MAX_HEADER_BYTES) {
    throw task.error(
      'ARGUMENT',
      `the names and metadata take ${length} bytes; the limit is ${MAX_HEADER_BYTES}`,
    );
  }
  const header = new Uint8Array(LENGTH_BYTES + length).fill(' '.charCodeAt(0));
  new DataView(header.buffer).setBigUint64(0, BigInt(length), true);
  header.set(text, LENGTH_BYTES);

  async function* chunks(): AsyncGenerator<Uint8Array> {
    yield header;
    for (const { tensor } of sorted) yield* tensor.chunks();
  }
  return { size: header.length + dataBytes, chunks: chunks() };
}
