// Encodes all 2^32 float32 values in each narrow format, on both binaries.
// `--stride N` takes only every Nth run of 2^17 values.
// Usage: npm run test:exhaustive [-- [--stride N] DTYPE...]
import { parseArgs } from 'node:util';
import * as ht from 'halftensor';
import { NARROW_FORMATS, decode, magnitude, midpointAbove, signBit } from '../api/ops/support/formats.js';
import { binaryName, repeatOnPlainBinary } from './both-binaries.js';

const CHUNK = 2 ** 17;
const FIRST_NAN = 0x7f800001;
const FLOAT32_SIGN = 2 ** 31;

const float32Bits = (value) => new Uint32Array(Float32Array.of(value).buffer)[0];
const bytesOf = (array, length) =>
  Buffer.from(array.buffer, array.byteOffset, length * array.BYTES_PER_ELEMENT);

/**
 * Rounding is monotonic, so each pattern takes one run of the positive float32 patterns. This lists
 * where each run ends, from the format's definition alone; what follows the last run must give NaN.
 */
function runEnds(format, { saturate, rounding }) {
  const ends = Array.from({ length: format.largest + 1 }, (_, bits) =>
    rounding === 'truncate'
      ? float32Bits(magnitude(format, bits + 1))
      : float32Bits(midpointAbove(format, bits)) + (bits % 2 === 0 ? 1 : 0),
  );
  if (saturate) ends[format.largest] = FIRST_NAN;
  else if (format.hasInfinity) ends.push(FIRST_NAN);
  return ends;
}

class Check {
  mismatches = 0;
  #pattern = 0;
  #start = 0;

  constructor(format, options) {
    Object.assign(this, { format, options, ends: runEnds(format, options) });
    this.expected = new (format.width === 8 ? Uint8Array : Uint16Array)(CHUNK);
    this.isNaN = Uint8Array.from({ length: 2 ** format.width }, (_, bits) =>
      Number.isNaN(decode(format, bits)),
    );
  }

  /** Fills `expected` for the chunk from `first`, and gives how many of its values come before the NaNs. */
  #expect(first) {
    const start = first % FLOAT32_SIGN;
    const sign = first === start ? 0 : signBit(this.format);
    if (start <= this.#start) this.#pattern = 0;
    this.#start = start;
    while (this.ends[this.#pattern] <= start) this.#pattern++;
    let filled = 0;
    while (filled < CHUNK && this.#pattern < this.ends.length) {
      const end = this.ends[this.#pattern] - start;
      this.expected.fill(this.#pattern | sign, filled, end);
      filled = Math.min(end, CHUNK);
      if (end <= CHUNK) this.#pattern++;
    }
    return filled;
  }

  compare(source, first) {
    const { expected, isNaN } = this;
    const numbers = this.#expect(first);
    const result = source.to(this.format.dtype, this.options);
    const actual = result.view();
    const numbersAgree = bytesOf(actual, numbers).equals(bytesOf(expected, numbers));
    for (let i = numbersAgree ? numbers : 0; i < CHUNK; i++) {
      if (i < numbers ? actual[i] === expected[i] : isNaN[actual[i]]) continue;
      if (this.mismatches++ === 0)
        this.example = `0x${(first + i).toString(16)} gave 0x${actual[i].toString(16)}`;
    }
    result.dispose();
  }
}

function count(words, first) {
  for (let i = 0; i < CHUNK; i++) words[i] = (first | 0) + i;
}

await ht.init({ threads: 1 });
const { values, positionals: wanted } = parseArgs({
  options: { stride: { type: 'string', default: '1' } },
  allowPositionals: true,
});
const stride = Number(values.stride);
if (!Number.isInteger(stride) || stride < 1) throw new Error('--stride takes an integer of 1 or more');
const checks = NARROW_FORMATS.filter(({ dtype }) => wanted.length === 0 || wanted.includes(dtype)).flatMap(
  (format) =>
    [{}, { saturate: true }, ...(format.dtype === 'bfloat16' ? [{ rounding: 'truncate' }] : [])].map(
      (options) => new Check(format, options),
    ),
);
if (checks.length === 0) throw new Error(`no narrow format among: ${wanted.join(', ')}`);

console.log(
  `Encoding ${stride === 1 ? 'all' : `1/${stride} of the`} 2^32 float32 values on the ${binaryName()} binary`,
);
const words = ht.zeros([CHUNK], { dtype: 'int32' });
const source = words.bitcast('float32');
for (let first = 0; first < 2 ** 32; first += CHUNK * stride) {
  count(words.view(), first);
  for (const check of checks) check.compare(source, first);
}
for (const { format, options, mismatches, example } of checks) {
  console.log(
    `${format.dtype} ${JSON.stringify(options)}: ${mismatches} wrong${example ? `; ${example}` : ''}`,
  );
  if (mismatches > 0) process.exitCode = 1;
}
repeatOnPlainBinary();
