// WebKit's interpreter looks for an exception's handler by the instruction after the call that threw (bug 299629,
// in Safari 26.0). So a call that ends a `try` is taken to be outside it: destructors are skipped, and the exception
// reaches JavaScript.
import loadWabt from 'wabt';

const FEATURES = { exceptions: true, threads: true, relaxed_simd: true };
const CALL_AT_AN_EDGE = /^ *call(?:_indirect)? .*\n(?= *(?:try|catch|catch_all|delegate)\b)/gm;

/**
 * Puts a `nop` between each call and an edge of a `try` that follows it. No optimiser may run afterwards.
 * @param {Uint8Array} binary
 */
export async function separateCallsFromHandlers(binary) {
  const wabt = await loadWabt();
  const text = wabt.readWasm(binary, FEATURES).toText({}).replace(CALL_AT_AN_EDGE, '$&nop\n');
  return Buffer.from(wabt.parseWat('core.wat', text, FEATURES).toBinary({}).buffer);
}
