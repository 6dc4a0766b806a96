import * as ht from 'halftensor';

const EXPONENT_BITS = {
  float16: 5,
  bfloat16: 8,
  float8_e4m3fn: 4,
  float8_e5m2: 5,
  float32: 8,
  float64: 11,
} as const;

const FLOAT_TYPES = Object.keys(EXPONENT_BITS) as (keyof typeof EXPONENT_BITS)[];

export interface Encoding {
  dtype: string;
  sign: string;
  exponent: string;
  fraction: string;
  hex: string;
  stored: number;
}

/** How each float type stores a number. */
export function encode(value: number): Encoding[] {
  return ht.scope(() =>
    FLOAT_TYPES.map((dtype) => {
      const scalar = ht.tensor(value, { dtype });
      const bytes = [...scalar.toBytes()].reverse();
      const bits = bytes.map((byte) => byte.toString(2).padStart(8, '0')).join('');
      const fractionStart = 1 + EXPONENT_BITS[dtype];
      return {
        dtype,
        sign: bits[0],
        exponent: bits.slice(1, fractionStart),
        fraction: bits.slice(fractionStart),
        hex: `0x${bytes.map((byte) => byte.toString(16).toUpperCase().padStart(2, '0')).join('')}`,
        stored: scalar.item(),
      };
    }),
  );
}

/** What a pattern of bits stands for, in each of the narrowest float types that have room for `width` of them. */
export function decode(bits: bigint, width: number): { dtype: string; value: number }[] {
  const numBytes = [1, 2, 4, 8].find((count) => width <= 8 * count) ?? 0;
  const bytes = new Uint8Array(BigUint64Array.of(bits).buffer, 0, numBytes);
  return ht.scope(() =>
    FLOAT_TYPES.filter((dtype) => ht.zeros([], { dtype }).numBytes === numBytes).map((dtype) => ({
      dtype,
      value: ht.fromBytes(bytes, { shape: [], dtype }).item(),
    })),
  );
}
