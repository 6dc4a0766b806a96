// What a file must hold if a reader accepted it, worked out by the plainest means and none of the library's.

const SAFETENSORS_NAMES = {
  BOOL: 'bool',
  BF16: 'bfloat16',
  F8_E4M3: 'float8_e4m3fn',
  F8_E5M2: 'float8_e5m2',
};
const KINDS = { F: 'float', I: 'int', U: 'uint' };
const NPY_NAMES = { b1: 'bool', V2: 'bfloat16', f1: 'float8_e5m2' };

const countOf = (shape) => (shape.includes(0) ? 0 : shape.reduce((count, size) => count * size, 1));
/** Bytes that the file lacks equal no value. A stream's end is not known, so the rows before it can be read. */
const hexOf = (dtype, bytes, length) =>
  Buffer.from(dtype === 'bool' ? bytes.map((byte) => Math.min(byte, 1)) : bytes)
    .toString('hex')
    .padEnd(2 * length, '?');

export function safetensorsTensor(bytes, name) {
  const dataStart = 8 + bytes.readUInt32LE(0);
  const {
    dtype: code,
    shape,
    data_offsets: offsets,
  } = JSON.parse(new TextDecoder().decode(bytes.subarray(8, dataStart)).replaceAll('\0', ' '))[name];
  const dtype = SAFETENSORS_NAMES[code] ?? KINDS[code[0]] + code.slice(1);
  return {
    dtype,
    shape,
    hex: hexOf(
      dtype,
      bytes.subarray(dataStart + offsets[0], dataStart + offsets[1]),
      offsets[1] - offsets[0],
    ),
  };
}

export function npyTensor(bytes) {
  const width = bytes[6] === 1 ? 2 : 4;
  const dataStart = 8 + width + bytes.readUIntLE(8, width);
  const header = bytes.toString('latin1', 8 + width, dataStart);
  // Of a repeated key, the last counts.
  const field = (key, value) =>
    [...header.matchAll(new RegExp(`['"]${key}['"]\\s*:\\s*u?${value}`, 'g'))].at(-1);
  const [, order, kind, digits] = field('descr', `['"]([<>|=]?)(.)(\\d+)['"]`);
  const shape = (field('shape', '[([]([^)\\]]*)')[1].match(/[^\s,L]+/g) ?? []).map(Number);
  const isFortran = /true/i.test(field('fortran_order', '(\\w+)')[1]);
  const itemSize = digits * (kind === 'U' ? 4 : 1);

  const items = Array.from({ length: countOf(shape) }, (_, index) => {
    let position = index;
    if (isFortran) {
      const coordinates = shape.map(
        (size, axis) => Math.floor(index / countOf(shape.slice(axis + 1))) % size,
      );
      position = coordinates.reduce(
        (sum, coordinate, axis) => sum + coordinate * countOf(shape.slice(0, axis)),
        0,
      );
    }
    const item = Buffer.from(bytes.subarray(dataStart + position * itemSize).subarray(0, itemSize));
    if (item.length < itemSize) return null;
    return order !== '>' || kind === 'S' ? item : kind === 'U' ? item.swap32() : item.reverse();
  });
  if (kind === 'S' || kind === 'U') {
    const points = (item) => Array.from({ length: digits }, (_, at) => item.readUInt32LE(4 * at));
    // An item beyond Unicode equals no string, but the rows around it can still be read.
    const asText = (units) =>
      units.every((unit) => unit <= 0x10ffff)
        ? units.map((unit) => String.fromCodePoint(unit).toWellFormed()).join('')
        : null;
    const decode = (item) => (kind === 'S' ? item.toString() : asText(points(item)));
    return {
      dtype: 'string',
      shape,
      strings: items.map((item) => item && decode(item)?.replace(/\0+$/, '')),
    };
  }
  const dtype = NPY_NAMES[kind + digits] ?? KINDS[kind.toUpperCase()] + digits * 8;
  return { dtype, shape, hex: items.map((item) => hexOf(dtype, item ?? [], itemSize)).join('') };
}

/** Some rows of a described tensor. */
export function rowsOf({ shape, ...tensor }, start, stop) {
  const key = 'hex' in tensor ? 'hex' : 'strings';
  const perRow = tensor[key].length / (shape[0] || 1);
  return {
    ...tensor,
    shape: [stop - start, ...shape.slice(1)],
    [key]: tensor[key].slice(start * perRow, stop * perRow),
  };
}
