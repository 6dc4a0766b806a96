import { spawnSync } from 'node:child_process';
import * as ht from 'halftensor';

export const binaryName = () => (ht.features().relaxedSimd ? 'relaxed SIMD' : 'SIMD128');

/** If this process has the relaxed binary, runs the same script again on the other one. */
export function repeatOnPlainBinary() {
  if (!ht.features().relaxedSimd) return;
  const preload = new URL('../support/without-relaxed-simd.js', import.meta.url);
  const { status } = spawnSync(process.execPath, [`--import=${preload}`, ...process.argv.slice(1)], {
    stdio: 'inherit',
  });
  if (status !== 0) process.exitCode = 1;
}
