import * as ht from 'halftensor';

const EXPONENT_BITS = {
  float16: 5,
  bfloat16: 8,
  float8_e4m3fn: 4,
  float8_e5m2: 5,
  float32: 8,
  float64: 11,
} as const;

export const isFloat = (dtype: ht.DType): dtype is ht.FloatDType => dtype in EXPONENT_BITS;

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
    (Object.keys(EXPONENT_BITS) as (keyof typeof EXPONENT_BITS)[]).map((dtype) => {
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
