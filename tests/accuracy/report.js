// Prints the worst errors that docs/accuracy.md states. `--stride 1` tries every float32.
// Usage: node tests/accuracy/report.js [--stride N] [FUNCTION...]
import { parseArgs } from 'node:util';
import * as ht from 'halftensor';
import { binaryName, repeatOnPlainBinary } from './both-binaries.js';
import { DOCUMENTED_STRIDE, REFERENCES, hardInputs, worstError, worstErrorOverRange } from './ulp.js';

const { values, positionals } = parseArgs({
  options: { stride: { type: 'string', default: `${DOCUMENTED_STRIDE}` } },
  allowPositionals: true,
});

await ht.init({ threads: 1 });
const hard = hardInputs();
console.log(`\n| ${binaryName()} | Worst error, ULP | At |\n|---|---|---|`);
for (const name of positionals.length > 0 ? positionals : Object.keys(REFERENCES)) {
  const found = [worstErrorOverRange(name, Number(values.stride)), worstError(name, hard)];
  const [{ error, input }] = found.sort((a, b) => b.error - a.error);
  console.log(`| ${name} | ${(Math.ceil(error * 100) / 100).toFixed(2)} | ${input.toPrecision(9)} |`);
  if (error > 4) process.exitCode = 1;
}
repeatOnPlainBinary();
