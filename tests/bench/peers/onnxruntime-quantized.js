// onnxruntime-web's quantised products, in the models that its quantisation tools write.
import { ELEMENT_TYPES, MICROSOFT } from '../../support/onnx-model.js';

const fed = ({ values, shape }) => ({ name: 'x', data: values(), shape });
const weight = (name, dtype, data, shape = [data.length]) => ({ name, dtype, data, shape, isWeight: true });

// What `quantize_dynamic` makes of a MatMul. A session fuses these into one operator.
const DYNAMIC_NODES = [
  { operator: 'DynamicQuantizeLinear', inputs: ['x'], outputs: ['xCodes', 'xScale', 'xZero'] },
  { operator: 'Mul', inputs: ['xScale', 'scales'], outputs: ['bothScales'] },
  { operator: 'MatMulInteger', inputs: ['xCodes', 'codes', 'xZero', 'zeros'], outputs: ['sums'] },
  { operator: 'Cast', inputs: ['sums'], outputs: ['floats'], attributes: { to: ELEMENT_TYPES.float32 } },
  { operator: 'Mul', inputs: ['floats', 'bothScales'] },
];

const CODE_TYPES = [
  { dtype: 'int8', Codes: Int8Array, zero: 0 },
  { dtype: 'uint8', Codes: Uint8Array, zero: 128 },
];

/** The largest magnitude in each of `count` equal runs, over 127. */
function scalesOf(values, count) {
  const length = values.length / count;
  return Float32Array.from({ length: count }, (_, run) => {
    const part = values.subarray(run * length, (run + 1) * length);
    return part.reduce((most, value) => Math.max(most, Math.abs(value)), 0) / 127;
  });
}

/** Dynamic quantisation, with signed or unsigned weights, and a scale for each output or one for all. */
export const dynamicInt8 =
  (wayOfModel) =>
  async (_, [x, { values, transposed, shape }]) => {
    const ways = [];
    for (const count of [shape[0], 1]) {
      const scales = scalesOf(values(), count);
      const rounded = transposed().map((value, i) => Math.round(value / scales[i % count]));
      const scalesShape = count === 1 ? [] : [count];
      for (const { dtype, Codes, zero } of CODE_TYPES) {
        const codes = new Codes(rounded).map((code) => code + zero);
        const inputs = [
          fed(x),
          weight('codes', dtype, codes, shape.toReversed()),
          weight('scales', 'float32', scales, scalesShape),
          weight('zeros', dtype, new Codes(count).fill(zero), scalesShape),
        ];
        ways.push(await wayOfModel(DYNAMIC_NODES, inputs));
      }
    }
    return ways;
  };

const BLOCK_VALUES = 32;
const SCALE_BYTES = 2;

/** For each format, byte `i` of a block's codes in MatMulNBits, which are unsigned and in order. */
const RECODINGS = {
  q8_0: { bits: 8, byte: (codes, i) => codes[i] ^ 0x80 },
  q4_0: {
    bits: 4,
    byte(codes, i) {
      const code = (index) => (index < 16 ? codes[index] & 15 : codes[index - 16] >> 4);
      return code(2 * i) | (code(2 * i + 1) << 4);
    },
  },
};

// The least precision that it may compute in: 0 is the input's, 1 float32, 2 float16, 3 bfloat16 and 4 int8.
const ACCURACY_LEVELS = [0, 1, 2, 3, 4];

function finiteFloat16(bits) {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  const magnitude = exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25);
  return bits & 0x8000 ? -magnitude : magnitude;
}

/** MatMulNBits on the very codes and scales that halftensor holds, at each accuracy level. */
export const matMulNBits =
  (wayOfModel) =>
  async (_, [x, { bytes, format, shape }]) => {
    const [outputs, depth] = shape;
    const { bits, byte } = RECODINGS[format];
    const codeBytes = (BLOCK_VALUES * bits) / 8;
    const scales = new Float32Array((outputs * depth) / BLOCK_VALUES);
    const codes = new Uint8Array(scales.length * codeBytes);
    for (let block = 0; block < scales.length; block++) {
      const stored = bytes().subarray(block * (SCALE_BYTES + codeBytes));
      scales[block] = finiteFloat16(stored[0] | (stored[1] << 8));
      const storedCodes = stored.subarray(SCALE_BYTES);
      for (let i = 0; i < codeBytes; i++) codes[block * codeBytes + i] = byte(storedCodes, i);
    }
    const inputs = [
      fed(x),
      weight('codes', 'uint8', codes, [outputs, depth / BLOCK_VALUES, codeBytes]),
      weight('scales', 'float32', scales),
    ];
    const ways = [];
    for (const level of ACCURACY_LEVELS) {
      const node = {
        operator: 'MatMulNBits',
        domain: MICROSOFT,
        inputs: inputs.map(({ name }) => name),
        attributes: { K: depth, N: outputs, bits, block_size: BLOCK_VALUES, accuracy_level: level },
      };
      ways.push(await wayOfModel([node], inputs));
    }
    return ways;
  };
