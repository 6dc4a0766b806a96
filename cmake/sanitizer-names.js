// Linked into the end of the sanitized glue. Reports name functions through this table, which the glue fills
// only when it loads the binary itself.
if (!ENVIRONMENT_IS_PTHREAD) {
  wasmOffsetConverter = new WasmOffsetConverter(fs.readFileSync(`${__dirname}/halftensor.wasm`), wasmModule);
}
