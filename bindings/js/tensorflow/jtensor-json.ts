// JTensor's JSON form. Every version must stay readable, and none of this may need init().
import { describe, isOptions } from '../core/checks.js';
import { MAX_RANK } from '../core/constants.generated.js';
import { DTYPES, type DType, byteSize } from '../core/dtypes.js';
import { TensorError } from '../core/errors.js';
import { elementCount } from '../core/sizes.js';

const FORMAT = 'halftensor.JTensor';
const VERSION = 1;

/** Their base64 just fits V8's longest string, past which Node's `btoa` ends the process. */
const MOST_BYTES = 400_000_000;

/** Few enough to pass as arguments. */
const PIECE_BYTES = 8192;

/** What `JTensor.toJSON` gives: plain data, which also survives `postMessage` and IndexedDB. */
export interface JTensorJSON {
  /** Marks the form. */
  format: 'halftensor.JTensor';
  /** The form's version. Later releases read all earlier ones. */
  version: number;
  /** The type of the elements. */
  dataType: DType;
  /** The length of each axis. */
  shape: number[];
  /** For strings, the number of bytes in each. */
  lengths?: number[];
  /** The elements in base64: row-major and little-endian, or the strings' bytes one after another. */
  data: string;
}

/** @internal */
export interface Snapshot<D extends DType = DType> {
  dataType: D;
  shape: readonly number[];
  bytes: Uint8Array<ArrayBuffer>;
  /** Empty but for strings. */
  lengths: readonly number[];
}

function toBase64(bytes: Uint8Array): string {
  if (bytes.length > MOST_BYTES) {
    const message = `toJSON: ${bytes.length} bytes are above the limit of ${MOST_BYTES}; use toBlob()`;
    throw new TensorError('OUT_OF_MEMORY', message);
  }
  let text = '';
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
    text += Reflect.apply(String.fromCharCode, null, bytes.subarray(start, start + PIECE_BYTES));
  }
  return btoa(text);
}

/** @internal */
export function encodeSnapshot({ dataType, shape, bytes, lengths }: Snapshot): JTensorJSON {
  return {
    format: FORMAT,
    version: VERSION,
    dataType,
    shape: [...shape],
    ...(dataType === 'string' && { lengths: [...lengths] }),
    data: toBase64(bytes),
  };
}

function malformed(name: string, needs: string, value: unknown): never {
  throw new TensorError('FORMAT', `fromJSON: ${name} must be ${needs}, got ${describe(value)}`);
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new TensorError('FORMAT', `fromJSON: the text is not JSON: ${(cause as Error).message}`, { cause });
  }
}

function readCounts(name: string, value: unknown): number[] {
  const refuseCounts = () => malformed(name, 'an array of integers of 0 or more', value);
  if (!Array.isArray(value)) return refuseCounts();
  return Array.from(value, (item: number) =>
    Number.isSafeInteger(item) && item >= 0 ? item + 0 : refuseCounts(),
  );
}

function fromBase64(data: unknown): Uint8Array<ArrayBuffer> {
  let text;
  try {
    text = typeof data === 'string' ? atob(data) : undefined;
  } catch {
    // Refused below.
  }
  if (text === undefined) malformed('data', 'base64 text', data);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** @internal */
export function decodeSnapshot(source: unknown): Snapshot {
  const json = typeof source === 'string' ? parse(source) : source;
  if (!isOptions(json)) malformed('the argument', 'what toJSON() gave, or its text', json);
  const fields = json as Record<keyof JTensorJSON, unknown>;
  const { format, version } = fields;
  if (format !== FORMAT) malformed('format', `"${FORMAT}"`, format);
  if (version !== VERSION) malformed('version', `${VERSION}; a later one needs a later halftensor`, version);
  const dataType = fields.dataType as DType;
  if (!DTYPES.includes(dataType)) malformed('dataType', 'a dtype', dataType);

  const shape = readCounts('shape', fields.shape);
  if (shape.length > MAX_RANK) malformed('the rank', `at most ${MAX_RANK}`, shape.length);
  const count = elementCount(shape);
  const isText = dataType === 'string';
  const lengths = isText ? readCounts('lengths', fields.lengths) : [];
  if (isText && lengths.length !== count) malformed('the number of lengths', `${count}`, lengths.length);

  const bytes = fromBase64(fields.data);
  const needed = isText ? lengths.reduce((sum, length) => sum + length, 0) : count * byteSize(dataType);
  if (bytes.length !== needed) malformed('data', `${needed} bytes for ${dataType} [${shape}]`, bytes.length);
  const stray = dataType === 'bool' && bytes.find((byte) => byte > 1);
  if (stray) malformed('a bool', '0 or 1', stray);
  return { dataType, shape, bytes, lengths };
}
