// Seeded changes to a file: to its bytes, and to the words and numbers of its header.
import { parseGguf } from './gguf.js';

const NUMBERS = [
  '0',
  '1',
  '2',
  '3',
  '6',
  '8',
  '33',
  '65',
  '-1',
  '-0',
  '1.5',
  '1e3',
  '1e400',
  '65536',
  '2147483648',
  '4294967296',
  '4294967297',
  '9007199254740993',
  '18446744073709551616',
];
const WORDS = [
  'null',
  'true',
  'True',
  'False',
  'None',
  '""',
  '[]',
  '{}',
  '()',
  '"__proto__"',
  '"__metadata__"',
  '"\\ud800"',
  '"\\u001b"',
  '"."',
  '".."',
  '"BOOL"',
  '"U8"',
  '"F16"',
  '"BF16"',
  '"F32"',
  '"I64"',
  '"F8_E4M3"',
  '"F4"',
  '"C64"',
  "'|b1'",
  "'>i2'",
  "'<f4'",
  "'>f8'",
  "'<V2'",
  "'|V0'",
  "'<f1'",
  "'<U0'",
  "'>U1'",
  "'|S0'",
  "'|S2'",
  "'<U99999999'",
  "'|O'",
];
const FIELD_VALUES = [
  0, 1, 2, 8, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0xffff, 0x7fffffff, 0x80000000, 0xffffffff,
];
const TOKEN = /"[^"]*"|'[^']*'|\d+|True|False|\[[^[\]]*\]|\([^()]*\)/g;

/** A generator of integers below a bound (mulberry32). */
export function seededRandom(seed) {
  let state = seed >>> 0;
  const below = (bound) => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return Math.floor((((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32) * bound);
  };
  return { below, pick: (items) => items[below(items.length)] };
}

const splice = (bytes, at, removed, inserted) =>
  Buffer.concat([bytes.subarray(0, at), inserted, bytes.subarray(at + removed)]);
const overwrite = (bytes, at, values) =>
  splice(bytes, at, values.length, Buffer.from(values)).subarray(0, bytes.length);

const BYTE_CHANGES = [
  (bytes, at, { below }) => overwrite(bytes, at, [bytes[at] ^ (1 << below(8))]),
  (bytes, at, { below }) => overwrite(bytes, at, [below(256)]),
  (bytes, at, { pick }) => overwrite(bytes, at, [bytes[at] + pick([-1, 1])]),
  (bytes, at, { pick }) =>
    overwrite(bytes, at, new Uint8Array(Uint32Array.of(pick(FIELD_VALUES)).buffer, 0, pick([1, 2, 4]))),
  (bytes, at, { below }) => splice(bytes, at, 1 + below(8), Buffer.alloc(0)),
  (bytes, at, { below }) => splice(bytes, at, 0, Buffer.alloc(1 + below(9), 0xff)),
  (bytes, at, { below }) =>
    splice(bytes, at, below(2) * below(16), bytes.subarray(below(bytes.length)).subarray(0, below(24))),
  (bytes, at) => bytes.subarray(0, at),
];

/** Where a format's header text lies, and the width of the length field before it. */
function headerOf(format, bytes) {
  if (format === 'index') return { start: 0, length: bytes.length, width: 0 };
  if (format === 'safetensors') return { start: 8, length: bytes.readUInt32LE(0), width: 4, at: 0 };
  const width = bytes[6] === 1 ? 2 : 4;
  return { start: 8 + width, length: bytes.readUIntLE(8, width), width, at: 8 };
}

/** Swaps tokens of the header and mends its length, which gets past the first checks. */
function changeHeader(format, bytes, { below, pick }) {
  const { start, length, width, at } = headerOf(format, bytes);
  let text = bytes.toString('latin1', start, start + length);
  for (let count = 1 + below(2); count > 0; count--) {
    const tokens = [...text.matchAll(below(2) ? TOKEN : /\d+|True|False/g)];
    if (tokens.length === 0) break;
    const { 0: old, index } = pick(tokens);
    const sizes = () =>
      Array.from({ length: below(4) }, () => pick(NUMBERS.slice(0, below(2) ? 5 : undefined))).join();
    const fitting = /^\d/.test(old)
      ? pick(NUMBERS)
      : /^[[(]/.test(old)
        ? old[0] + sizes() + old.at(-1)
        : pick(WORDS);
    text = text.slice(0, index) + (below(4) ? fitting : pick(tokens)[0]) + text.slice(index + old.length);
  }
  const changed = splice(bytes, start, length, Buffer.from(text, 'latin1'));
  if (width > 0) changed.writeUIntLE(text.length, at, width);
  return changed;
}

/** Gives whole counts, lengths, types and offsets other values: near the old, small, or at a limit. */
function changeFields(original, { below, pick }) {
  const { isBig, fields } = parseGguf(original);
  let bytes = original;
  for (let count = 1 + below(2); count > 0; count--) {
    // The directory comes last, and the properties would otherwise get most changes.
    const { at, width } = pick(below(2) ? fields : fields.slice(-18));
    const old = original[isBig ? at + width - 1 : at];
    const value = pick([
      old + pick([-32, -1, 1, 32]),
      below(44),
      pick(NUMBERS.filter((text) => /^-?\d+$/.test(text))),
    ]);
    const field = new Uint8Array(BigUint64Array.of(BigInt(value)).buffer, 0, width);
    bytes = overwrite(bytes, at, isBig ? field.reverse() : field);
  }
  return bytes;
}

export function mutate(format, original, random) {
  if (format !== 'npz' && format !== 'proto' && random.below(2))
    return format === 'gguf' ? changeFields(original, random) : changeHeader(format, original, random);
  let bytes = original;
  for (let count = 1 + random.below(2) * random.below(4); count > 0; count--) {
    // Most changes keep the length, or an archive would always lose its directory.
    const change = random.pick(BYTE_CHANGES.slice(0, random.below(3) ? 4 : undefined));
    bytes = change(bytes, random.below(bytes.length), random);
  }
  return bytes;
}
