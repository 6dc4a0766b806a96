import { byteSize, type DType, DTYPES } from '../../core/dtypes.js';
import type { Input } from '../bytes/input.js';
import type { Task } from '../task.js';
import { quote } from '../text.js';
import { isRecord, isShape } from './container.js';
import { asLatin1 } from './wrong-file.js';

export const NPY_SIGNATURE = '\x93NUMPY';
const MAX_NPY_HEADER_BYTES = 2 ** 20;
const MAX_STRING_BYTES = 2 ** 26;
const DATA_ALIGNMENT = 64;
/** NumPy leaves room for the first size to grow to this many digits. */
const GROWTH_DIGITS = 21;

/** ml_dtypes saves bfloat16 as two raw bytes and float8_e5m2 as a one-byte float. */
const CODES: readonly (readonly [code: string, dtype: DType])[] = [
  ['b1', 'bool'],
  ['i1', 'int8'],
  ['i2', 'int16'],
  ['i4', 'int32'],
  ['i8', 'int64'],
  ['u1', 'uint8'],
  ['u2', 'uint16'],
  ['u4', 'uint32'],
  ['u8', 'uint64'],
  ['f2', 'float16'],
  ['f4', 'float32'],
  ['f8', 'float64'],
  ['V2', 'bfloat16'],
  ['f1', 'float8_e5m2'],
];

const FOREIGN_KINDS: Readonly<Record<string, string>> = {
  c: 'complex',
  f: 'float',
  V: 'void',
  M: 'datetime',
  m: 'timedelta',
};

interface ElementType {
  readonly dtype: DType | null;
  readonly typeName: string;
  /** `null` if the type does not tell. */
  readonly itemSize: number | null;
  readonly bigEndian?: boolean;
  readonly utf32?: boolean;
}

export interface NpyHeader extends ElementType {
  readonly shape: number[];
  readonly fortran: boolean;
  /** Where the elements start. */
  readonly offset: number;
}

function parseDescr(descr: unknown): ElementType {
  const foreign = (typeName: string, itemSize: number | null = null): ElementType => ({
    dtype: null,
    typeName,
    itemSize,
  });
  if (typeof descr !== 'string') return foreign('record');
  const [, order, code = ''] = /^([<>|=]?)([^]*)/.exec(descr) ?? [];
  const bigEndian = order === '>';
  const coded = CODES.find(([short]) => short === (code === '?' ? 'b1' : code))?.[1];
  // Some writers give the name of an ml_dtypes type, since its code would lose it.
  const dtype = coded ?? DTYPES.find((name) => name === code && name !== 'string');
  if (dtype) return { dtype, typeName: dtype, itemSize: byteSize(dtype), bigEndian };
  if (/^O\d?$/.test(code)) return foreign('object (pickle)');

  const [, kind = '', digits] = /^([SUcfVMm])(\d{1,9})(\[\w+\])?$/.exec(code) ?? [];
  const itemSize = Number(digits) * (kind === 'U' ? 4 : 1);
  if ((kind === 'S' || kind === 'U') && itemSize <= MAX_STRING_BYTES) {
    return { dtype: 'string', typeName: 'string', itemSize, bigEndian, utf32: kind === 'U' };
  }
  return FOREIGN_KINDS[kind]
    ? foreign(`${FOREIGN_KINDS[kind]}${itemSize * 8}`, itemSize)
    : foreign(`unknown (${descr})`);
}

/** A string or a number matches even if it is left unfinished, or each of its characters would start a new scan. */
const PYTHON_TOKEN = /u?(['"])((?:\\[^]?|(?!\1)[^\\])*)(\1?)|(\d+)L?|,\s*(?=[)\]}])|True|False|None|[()]/g;
const AS_JSON: Readonly<Record<string, string>> = {
  '(': '[',
  ')': ']',
  True: 'true',
  False: 'false',
  None: 'null',
};

/** Reads the subset of Python literals that headers use, by respelling it as JSON. */
function parseLiteral(text: string): unknown {
  const json = text.replace(
    PYTHON_TOKEN,
    (token, opening?: string, body?: string, closing?: string, digits?: string) => {
      if (opening) return closing ? JSON.stringify(body) : '"';
      return digits ?? AS_JSON[token] ?? '';
    },
  );
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

export async function readNpyHeader(input: Input, task: Task): Promise<NpyHeader> {
  const prefix = await input.header(12, task);
  const [major = 0, minor] = prefix.subarray(NPY_SIGNATURE.length);
  if (major < 1 || major > 3 || minor !== 0) {
    throw input.invalid(task, `is npy version ${major}.${minor}; only 1.0, 2.0 and 3.0 exist`);
  }
  const fields = new DataView(prefix.buffer, prefix.byteOffset);
  const [start, length] = major === 1 ? [10, fields.getUint16(8, true)] : [12, fields.getUint32(8, true)];
  if (length > MAX_NPY_HEADER_BYTES) {
    throw input.invalid(task, `promises a header of ${length} bytes; the limit is ${MAX_NPY_HEADER_BYTES}`);
  }
  // Only the field names of a record can be other than ASCII, so version 3's UTF-8 needs no decoding.
  const text = asLatin1((await input.header(start + length, task)).subarray(start));
  const header = parseLiteral(text);
  const {
    descr,
    fortran_order: fortran,
    shape,
  } = isRecord(header) ? header : ({} as Record<string, unknown>);
  if (
    (typeof descr !== 'string' && !Array.isArray(descr)) ||
    typeof fortran !== 'boolean' ||
    !isShape(shape)
  ) {
    throw input.invalid(
      task,
      `has a header with no valid descr, fortran_order and shape: ${quote(text.trim())}`,
    );
  }
  return { ...parseDescr(descr), shape, fortran: fortran && shape.length > 1, offset: start + length };
}

/** The `descr` of a type that NumPy can read back. */
export function descrOf(typeName: string): string | undefined {
  const code = CODES.find(([, dtype]) => dtype === typeName)?.[0];
  if (!code || code === 'f1') return undefined;
  return `${code[1] === '1' ? '|' : '<'}${code}`;
}

/** Gives the bytes that NumPy gives. Any shape of ours fits version 1.0. */
export function encodeNpyHeader(descr: string, shape: readonly number[]): Uint8Array {
  const tuple = shape.length === 1 ? `${shape[0]},` : shape.join(', ');
  const room = shape.length > 0 ? GROWTH_DIGITS - String(shape[0]).length : 0;
  const literal = `{'descr': '${descr}', 'fortran_order': False, 'shape': (${tuple}), }${' '.repeat(room)}`;
  const text = `${literal}${' '.repeat(DATA_ALIGNMENT - ((10 + literal.length + 1) % DATA_ALIGNMENT))}\n`;
  const prefix = NPY_SIGNATURE + String.fromCharCode(1, 0, text.length & 0xff, text.length >> 8);
  return Uint8Array.from(prefix + text, (character) => character.charCodeAt(0));
}
