import { join } from 'node:path';
import { root } from '../lib/process.js';

/**
 * @typedef {object} Variant
 * @property {string} name
 * @property {string} cmakeFolder
 * @property {string} linkedFolder Holds the output of the last good link, for the bundler.
 * @property {string} packageFolder
 * @property {string} sanitizers
 * @property {{ initial: number, maximum: number }} pages The memory that cmake/wasm.cmake links for, in 64 KiB.
 */

/** @type {Variant} */
export const release = {
  name: 'release',
  cmakeFolder: join(root, 'build/release/cmake'),
  linkedFolder: join(root, 'build/release/linked'),
  packageFolder: join(root, 'dist'),
  sanitizers: '',
  pages: { initial: 256, maximum: 65_536 },
};

/** The SIMD128 binary under ASan and UBSan, for Node alone. @type {Variant} */
export const sanitized = {
  name: 'sanitized',
  cmakeFolder: join(root, 'build/sanitized/cmake'),
  linkedFolder: join(root, 'build/sanitized/linked'),
  packageFolder: join(root, 'build/sanitized/dist'),
  sanitizers: 'address,undefined',
  // ASan's shadow takes the first 512 MiB.
  pages: { initial: 8192 + 256, maximum: 57_344 },
};
