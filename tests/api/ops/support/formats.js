/** The narrow float formats by their definitions (IEEE 754 and the OCP 8-bit specification). */
export const NARROW_FORMATS = [
  { dtype: 'float16', width: 16, fractionBits: 10, largest: 0x7bff, hasInfinity: true },
  { dtype: 'bfloat16', width: 16, fractionBits: 7, largest: 0x7f7f, hasInfinity: true },
  { dtype: 'float8_e4m3fn', width: 8, fractionBits: 3, largest: 0x7e, hasInfinity: false },
  { dtype: 'float8_e5m2', width: 8, fractionBits: 2, largest: 0x7b, hasInfinity: true },
];

export const signBit = ({ width }) => 1 << (width - 1);

/** What a pattern without a sign would be worth if the format had no infinity or NaN. */
export function magnitude({ width, fractionBits }, bits) {
  const bias = 2 ** (width - fractionBits - 2) - 1;
  const exponent = bits >> fractionBits;
  const fraction = (bits % 2 ** fractionBits) / 2 ** fractionBits;
  return exponent === 0 ? fraction * 2 ** (1 - bias) : (1 + fraction) * 2 ** (exponent - bias);
}

export function decode(format, bits) {
  const unsigned = bits & (signBit(format) - 1);
  const sign = unsigned === bits ? 1 : -1;
  if (unsigned <= format.largest) return sign * magnitude(format, unsigned);
  return format.hasInfinity && unsigned === format.largest + 1 ? sign * Infinity : NaN;
}

/** The value from which rounding passes from pattern `bits` to the next. */
export const midpointAbove = (format, bits) => (magnitude(format, bits) + magnitude(format, bits + 1)) / 2;
