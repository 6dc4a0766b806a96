// Turns what Emscripten linked into the package's binaries and glue.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { transform } from 'esbuild';
import { TaskError } from '../lib/process.js';
import { manifest } from './files.js';

/**
 * Appends a custom section, by which the loader knows a binary of another version.
 * @param {Buffer} binary
 * @param {string} stamp Short enough for the section's size to fit one byte.
 */
function withStamp(binary, stamp) {
  const content = Buffer.concat([Buffer.of(manifest.name.length), Buffer.from(manifest.name + stamp)]);
  return Buffer.concat([binary, Buffer.of(0, content.length), content]);
}

/**
 * The loader makes the workers, so the glue need not replace the global `Worker`, which breaks other libraries.
 * @param {Buffer} glue
 */
async function forNode(glue) {
  const define = { 'global.Worker': 'module.Worker' };
  return (await transform(glue, { define, minify: true })).code;
}

/**
 * Emscripten's own ES module names a binary and a worker script that bundlers would then look for.
 * @param {Buffer} glue
 */
async function forWeb(glue) {
  const define = { exports: 'undefined', module: 'undefined', define: 'undefined' };
  return (await transform(`${glue};export default createCore`, { define, format: 'esm', minify: true })).code;
}

/**
 * @param {import('./variants.js').Variant} variant
 * @returns {Promise<{ stamp: string, files: Record<string, string | Buffer> }>}
 */
export async function runtimeFiles({ linkedFolder, sanitizers }) {
  const read = (/** @type {string} */ name) => readFileSync(join(linkedFolder, name));
  if (!existsSync(join(linkedFolder, 'simd.js')))
    throw new TaskError('there is no core yet; run `npm run build`');

  const digest = createHash('sha256').update(read('simd.js')).digest('hex');
  const stamp = `${manifest.version}+${digest.slice(0, 8)}`;
  const files = {
    'glue.cjs': await forNode(read('simd.js')),
    'halftensor.wasm': withStamp(read('simd.wasm'), stamp),
    'halftensor-relaxed.wasm': withStamp(read(sanitizers ? 'simd.wasm' : 'relaxed.wasm'), stamp),
    ...(!sanitizers && { 'glue.js': await forWeb(read('relaxed.js')) }),
  };
  return { stamp, files };
}
