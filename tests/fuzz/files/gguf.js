// A plain GGUF parser, for the oracle and to find the fields that are worth changing.

const VALUE_BYTES = [1, 1, 2, 2, 4, 4, 4, 1, undefined, undefined, 8, 8, 8];
const [STRING, ARRAY] = [8, 9];
const DTYPES = {
  0: 'float32',
  1: 'float16',
  24: 'int8',
  25: 'int16',
  26: 'int32',
  27: 'int64',
  28: 'float64',
  30: 'bfloat16',
};
/** The name, the values and the bytes of a block, and where a big-endian file has two bytes swapped. */
const BLOCKS = {
  2: ['q4_0', 32, 18, [0]],
  3: ['q4_1', 32, 20],
  6: ['q5_0', 32, 22],
  7: ['q5_1', 32, 24],
  8: ['q8_0', 32, 34, [0]],
  10: ['q2_k', 256, 84],
  11: ['q3_k', 256, 110],
  12: ['q4_k', 256, 144, [0, 2]],
  13: ['q5_k', 256, 176],
  14: ['q6_k', 256, 210, [208]],
  20: ['iq4_nl', 32, 18],
  23: ['iq4_xs', 256, 136],
  39: ['mxfp4', 32, 17, []],
};

/** `fields` has the place and the width of every count, length, type and offset. */
export function parseGguf(bytes) {
  const isBig = bytes[4] === 0;
  const fields = [];
  let at = 4;
  const take = (length) => Buffer.from(bytes.subarray(at, (at += length)));
  const integer = (width) => Number(`0x${(isBig ? take(width) : take(width).reverse()).toString('hex')}`);
  const field = (width) => (fields.push({ at, width }), integer(width));
  const text = () => take(field(8)).toString();
  function value(type) {
    if (type === STRING) return text();
    if (type !== ARRAY) return integer(VALUE_BYTES[type]);
    const itemType = field(4);
    return Array.from({ length: field(8) }, () => value(itemType));
  }

  const [, tensorCount, keyCount] = [4, 8, 8].map(field);
  const pairs = Array.from({ length: keyCount }, () => [text(), value(field(4))]);
  const tensors = Array.from({ length: tensorCount }, () => ({
    name: text(),
    shape: Array.from({ length: field(4) }, () => field(8)).reverse(),
    code: field(4),
    offset: field(8),
  }));
  const alignment = pairs.find(([key]) => key === 'general.alignment')?.[1] ?? 32;
  return { isBig, fields, tensors, dataStart: Math.ceil(at / alignment) * alignment };
}

/** A tensor as it is stored, but little-endian. Bytes that the file lacks equal no value. */
export function ggufTensor(bytes, wanted) {
  const { isBig, tensors, dataStart } = parseGguf(bytes);
  const { shape, code, offset } = tensors.find(({ name }) => name === wanted);
  const dtype = DTYPES[code];
  const [format, values, size, swapped] = BLOCKS[code] ?? [undefined, 1, /\d+/.exec(dtype)[0] / 8];
  const count = shape.includes(0) ? 0 : shape.reduce((product, each) => product * each, 1) / values;
  const units = Array.from({ length: count }, (_, index) => {
    const unit = Buffer.from(bytes.subarray(dataStart + offset + index * size).subarray(0, size));
    if (unit.length < size) return '?'.repeat(2 * size);
    if (isBig)
      for (const part of format ? swapped.map((at) => unit.subarray(at, at + 2)) : [unit]) part.reverse();
    return unit.toString('hex');
  });
  return { ...(format ? { format } : { dtype }), shape, hex: units.join('') };
}
