// Conversions without a library: the native Float16Array, and loops on bits. All round to nearest even.

const word = new Uint32Array(1);
const single = new Float32Array(word.buffer);

function encodeFloat16(values) {
  const words = new Uint32Array(values.buffer);
  const out = new Uint16Array(values.length);
  for (let i = 0; i < words.length; i++) {
    const magnitude = words[i] & 0x7fffffff;
    let bits;
    if (magnitude >= 0x47800000) {
      bits = magnitude > 0x7f800000 ? 0x7e00 : 0x7c00;
    } else if (magnitude < 0x38800000) {
      // Beside 0.5, float32 has the spacing of float16's subnormals.
      single[0] = Math.abs(values[i]) + 0.5;
      bits = word[0] - 0x3f000000;
    } else {
      bits = (magnitude - 0x38000000 + 0xfff + ((magnitude >> 13) & 1)) >> 13;
    }
    out[i] = bits | ((words[i] >>> 16) & 0x8000);
  }
  return out;
}

const FLOAT16_VALUES = Float32Array.from({ length: 65536 }, (_, bits) => {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  const finite = exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15);
  return (bits >> 15 ? -1 : 1) * (exponent < 31 ? finite : fraction ? NaN : Infinity);
});

function decodeFloat16(bits) {
  const out = new Float32Array(bits.length);
  for (let i = 0; i < bits.length; i++) out[i] = FLOAT16_VALUES[bits[i]];
  return out;
}

function encodeBFloat16(values) {
  const words = new Int32Array(values.buffer);
  const out = new Uint16Array(values.length);
  for (let i = 0; i < words.length; i++) {
    const bits = words[i];
    out[i] =
      (bits & 0x7fffffff) > 0x7f800000 ? (bits >> 16) | 0x40 : (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
  }
  return out;
}

function decodeBFloat16(bits) {
  const out = new Int32Array(bits.length);
  for (let i = 0; i < bits.length; i++) out[i] = bits[i] << 16;
  return new Float32Array(out.buffer);
}

function bySet(Type, values) {
  const out = new Type(values.length);
  out.set(values);
  return out;
}

// One loop for each direction, so that the engine sees one type of array in each.
function narrowInLoop(values) {
  const out = new Float16Array(values.length);
  for (let i = 0; i < values.length; i++) out[i] = values[i];
  return out;
}

function widenInLoop(halves) {
  const out = new Float32Array(halves.length);
  for (let i = 0; i < halves.length; i++) out[i] = halves[i];
  return out;
}

export function javascript({ to }, [{ dtype, values, bits }]) {
  const read = (result) => (to === 'float32' ? result : new Uint16Array(result.buffer));
  const way = (peer, run) => ({ peer, run, read });
  const loop =
    to === 'float32'
      ? () => (dtype === 'float16' ? decodeFloat16 : decodeBFloat16)(bits())
      : () => (to === 'float16' ? encodeFloat16 : encodeBFloat16)(values());
  const ways = [way('a JS loop', loop)];
  if (!globalThis.Float16Array || ![dtype, to].includes('float16')) return ways;

  const [Type, inLoop, source] =
    to === 'float16'
      ? [Float16Array, narrowInLoop, values()]
      : [Float32Array, widenInLoop, new Float16Array(bits().buffer)];
  return [
    ...ways,
    way('`Float16Array` `set`', () => bySet(Type, source)),
    way('a `Float16Array` loop', () => inLoop(source)),
  ];
}
