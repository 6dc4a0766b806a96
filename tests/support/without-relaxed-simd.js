// Makes this realm look like one without relaxed SIMD, so that the loader picks the SIMD128 binary.
const RELAXED_MADD = Buffer.of(0xfd, 0x85, 0x02);
const { validate } = WebAssembly;
const isProbe = (bytes) => bytes.length < 100 && Buffer.from(bytes).includes(RELAXED_MADD);

WebAssembly.validate = (bytes) => !isProbe(bytes) && validate(bytes);
