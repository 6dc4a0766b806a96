export const FLOATS = ['float16', 'bfloat16', 'float32', 'float64', 'float8_e4m3fn', 'float8_e5m2'];

/** The typed array in which each dtype's values are read. */
export const VALUE_ARRAYS = {
  ...Object.fromEntries(FLOATS.map((dtype) => [dtype, Float32Array])),
  float64: Float64Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  bool: Uint8Array,
};

// Looking a global up is slow in Jest's sandbox, and this runs once per element.
const { imul } = Math;

/** MurmurHash3's 32-bit finaliser, as in the fixture generator. */
export function mix(word) {
  word = imul(word ^ (word >>> 16), 0x85ebca6b);
  word = imul(word ^ (word >>> 13), 0xc2b2ae35);
  return (word ^ (word >>> 16)) >>> 0;
}

export const sizeOf = (shape) => shape.reduce((count, size) => count * size, 1);
