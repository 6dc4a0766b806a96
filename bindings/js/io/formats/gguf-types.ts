// What the reader and the writer of GGUF both know: its codes, its text and its limits.
import { BLOCK_FORMATS, type BlockFormat } from '../../core/blocks.generated.js';
import { type DType, byteSize, DTYPES } from '../../core/dtypes.js';
import { MAX_HEADER_BYTES, MAX_STRINGS } from './container.js';

export const GGUF_SIGNATURE = 'GGUF';
export const ALIGNMENT_KEY = 'general.alignment';
export const DEFAULT_ALIGNMENT = 32;

/** The format's own limit for a key, and ours for the name of a tensor that is read. */
export const MAX_KEY_BYTES = 0xffff;
export const MAX_NESTING = 8;

/** The types of a property's values, in the order of their codes. */
export const VALUE_TYPES = [
  ...['uint8', 'int8', 'uint16', 'int16', 'uint32', 'int32', 'float32', 'bool'],
  ...['string', 'array', 'uint64', 'int64', 'float64'],
] as const;

export type ValueType = (typeof VALUE_TYPES)[number];

/** The tensor types that we read, by their codes. */
const READABLE: Readonly<Record<number, DType | BlockFormat>> = {
  0: 'float32',
  1: 'float16',
  2: 'q4_0',
  3: 'q4_1',
  6: 'q5_0',
  7: 'q5_1',
  8: 'q8_0',
  10: 'q2_k',
  11: 'q3_k',
  12: 'q4_k',
  13: 'q5_k',
  14: 'q6_k',
  20: 'iq4_nl',
  23: 'iq4_xs',
  24: 'int8',
  25: 'int16',
  26: 'int32',
  27: 'int64',
  28: 'float64',
  30: 'bfloat16',
  39: 'mxfp4',
};

/** Those that we can only list and copy, with the values and the bytes in a block. */
const FOREIGN: Readonly<Record<number, readonly [name: string, values: number, bytes: number]>> = {
  15: ['q8_k', 256, 292],
  16: ['iq2_xxs', 256, 66],
  17: ['iq2_xs', 256, 74],
  18: ['iq3_xxs', 256, 98],
  19: ['iq1_s', 256, 50],
  21: ['iq3_s', 256, 110],
  22: ['iq2_s', 256, 82],
  29: ['iq1_m', 256, 56],
  34: ['tq1_0', 256, 54],
  35: ['tq2_0', 256, 66],
  40: ['nvfp4', 64, 36],
  41: ['q1_0', 128, 18],
};

const CODES = new Map<string, number>([
  ...Object.entries(READABLE).map(([code, name]) => [name, Number(code)] as const),
  ...Object.entries(FOREIGN).map(([code, [name]]) => [name, Number(code)] as const),
]);

export interface TensorType {
  readonly typeName: string;
  readonly dtype: DType | null;
  readonly format?: BlockFormat;
  /** In a block. A plain element counts as a block of one. */
  readonly values: number;
  readonly bytes: number;
}

/** Nothing for a code that is newer than these tables. */
export function tensorTypeOf(code: number): TensorType | undefined {
  if (code in FOREIGN) {
    const [typeName, values, bytes] = FOREIGN[code];
    return { typeName, dtype: null, values, bytes };
  }
  if (!(code in READABLE)) return undefined;
  const typeName = READABLE[code];
  const dtype = DTYPES.find((name) => name === typeName);
  if (dtype) return { typeName, dtype, values: 1, bytes: byteSize(dtype) };
  const format = typeName as BlockFormat;
  return { ...BLOCK_FORMATS[format], typeName, dtype: 'float32', format };
}

export function tensorCodeOf(typeName: string): number | undefined {
  return CODES.get(typeName);
}

/** Each of these passes through the JavaScript heap, whose end is a crash rather than an error. */
const LIMITS = {
  bytes: MAX_HEADER_BYTES,
  'keys, tensors and arrays': 500_000,
  'strings and booleans': MAX_STRINGS,
};

/** Counts what a header holds, so that we write nothing that we would refuse to read. */
export class HeaderTally {
  readonly #counts = new Map<string, number>();

  /** `refuse` gets words such as "600000 keys, tensors and arrays; the limit is 500000". */
  constructor(private readonly refuse: (excess: string) => Error) {}

  add(what: keyof typeof LIMITS, count: number): void {
    const total = (this.#counts.get(what) ?? 0) + count;
    this.check(what, total);
    this.#counts.set(what, total);
  }

  check(what: keyof typeof LIMITS, total: number): void {
    if (total > LIMITS[what]) throw this.refuse(`${BigInt(total)} ${what}; the limit is ${LIMITS[what]}`);
  }
}
