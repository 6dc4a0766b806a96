import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { outputOf } from '../../scripts/lib/process.js';
import { emscriptenEnvironment } from '../../scripts/lib/toolchain.js';

function exportsOf(file, ...extraFlags) {
  const scratch = mkdtempSync(join(tmpdir(), 'halftensor-bench-'));
  const [source, binary] = [fileURLToPath(new URL(file, import.meta.url)), join(scratch, 'loop.wasm')];
  const flags = ['-O3', '-msimd128', '--no-entry', '-sINITIAL_MEMORY=512MB', '-Wno-version-check'];
  outputOf('emcc', [source, '-o', binary, ...flags, ...extraFlags], { env: emscriptenEnvironment() });
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(binary)));
  rmSync(scratch, { recursive: true });
  return exports;
}

export const compileLoadLoops = () => exportsOf('load-loop.c');

export const compileMultiplyLoop = () => exportsOf('multiply-loop.c', '-mrelaxed-simd');
