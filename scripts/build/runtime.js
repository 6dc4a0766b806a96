// Turns what Emscripten linked into the package's binaries and glue.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TaskError } from '../lib/process.js';
import { manifest } from './files.js';
import { forBundledServer, forNode, forOurWorkers, forWeb } from './glue.js';

/**
 * @typedef {object} Runtime
 * @property {string} stamp
 * @property {string} workerName It holds the stamp, so the glue of another build does not answer to it.
 * @property {string} serverGlue Goes inside the entry for bundled servers.
 * @property {Record<string, string | Buffer>} files
 */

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
 * @param {import('./variants.js').Variant} variant
 * @returns {Promise<Runtime>}
 */
export async function runtimeOf({ linkedFolder, sanitizers }) {
  const read = (/** @type {string} */ name) => readFileSync(join(linkedFolder, name));
  if (!existsSync(join(linkedFolder, 'simd.js')))
    throw new TaskError('there is no core yet; run `npm run build`');

  const digest = createHash('sha256').update(read('simd.js')).digest('hex');
  const stamp = `${manifest.version}+${digest.slice(0, 8)}`;
  const workerName = `${manifest.name} ${stamp}`;
  const nodeGlue = forOurWorkers(read('simd.js'), workerName);
  const files = {
    'glue.cjs': await forNode(nodeGlue),
    'halftensor.wasm': withStamp(read('simd.wasm'), stamp),
    'halftensor-relaxed.wasm': withStamp(read(sanitizers ? 'simd.wasm' : 'relaxed.wasm'), stamp),
    ...(!sanitizers && { 'glue.js': await forWeb(forOurWorkers(read('relaxed.js'), workerName)) }),
  };
  return { stamp, workerName, serverGlue: await forBundledServer(nodeGlue), files };
}
