import type { DType } from '../../core/dtypes.js';
import { elementCount } from '../../core/sizes.js';
import type { Input } from '../bytes/input.js';
import type { Task } from '../task.js';
import { listNames, quote } from '../text.js';
import {
  type Container,
  type Encoded,
  type Flaw,
  flawOf,
  isRecord,
  isShape,
  MAX_HEADER_BYTES,
  type OutgoingTensor,
  type StoredTensor,
} from './container.js';
import { parseJson } from './json.js';
import { checkLayout } from './layout.js';

const METADATA_KEY = '__metadata__';
const LENGTH_BYTES = 8;
/** NUL, and the white space of JSON. */
const PADDING = [0, 0x09, 0x0a, 0x0d, 0x20];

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

/** Metadata is text. Other values are left out, since JSON.parse may have rounded their numbers. */
function parseMetadata(given: unknown, flaws: Flaw[], input: Input): Record<string, string> {
  const entries = isRecord(given) ? Object.entries(given) : [];
  const others = isRecord(given)
    ? entries.filter(([, value]) => typeof value !== 'string').map(([key]) => key)
    : [METADATA_KEY];
  if (others.length > 0) {
    flaws.push(flawOf(input, `has metadata that is not text: ${listNames(others)}`, { isUnread: true }));
  }
  return Object.fromEntries(
    entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'),
  );
}

/** How many tensors a header describes. JSON.parse keeps only the last of each name. */
function countEntries(text: Uint8Array): number {
  return new TextDecoder().decode(text).match(/"data_offsets"\s*:\s*\[/g)?.length ?? 0;
}

export async function readSafetensors(input: Input, task: Task): Promise<Container> {
  const lengthField = await input.header(LENGTH_BYTES, task);
  const length = new DataView(lengthField.buffer, lengthField.byteOffset).getBigUint64(0, true);
  if (length > MAX_HEADER_BYTES) {
    throw input.invalid(task, `promises a header of ${length} bytes; the limit is ${MAX_HEADER_BYTES}`);
  }
  const headerBytes = LENGTH_BYTES + Number(length);
  const padded = (await input.header(headerBytes, task)).subarray(LENGTH_BYTES);
  const text = padded.subarray(0, padded.findLastIndex((byte) => !PADDING.includes(byte)) + 1);
  const header = parseJson(text, 'has a header that is not JSON', input, task);
  if (!isRecord(header)) throw input.invalid(task, 'has a header that is not a JSON object');

  const flaws = padded.includes(0, text.length)
    ? [flawOf(input, 'has a header padded with NUL, not spaces')]
    : [];
  const metadata = parseMetadata(header[METADATA_KEY] ?? {}, flaws, input);
  const tensors = Object.entries(header)
    .filter(([name]) => name !== METADATA_KEY)
    .map(([name, entry]) => parseEntry(name, entry, headerBytes, input, task))
    .sort((a, b) => a.offset - b.offset || a.numBytes - b.numBytes);

  const unused = await checkLayout(tensors, headerBytes, input, task);
  if (unused.length > 0 && countEntries(text) > tensors.length) {
    throw input.invalid(task, 'has a bad header: a name is used twice');
  }
  return {
    format: 'safetensors',
    label: input.label,
    metadata,
    tensors: new Map(tensors.map((tensor) => [tensor.name, tensor])),
    headerBytes,
    flaws: [...flaws, ...unused],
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
