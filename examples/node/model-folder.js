// Finds a model for a Node script: in a folder, or on huggingface.co through a cache.
import { randomUUID } from 'node:crypto';
import { existsSync, openAsBlob, rmSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import envPaths from 'env-paths';
import { download } from '../models/checkpoint.js';
import { progressBar } from './terminal.js';

const CACHE = join(envPaths('halftensor', { suffix: '' }).cache, 'models');
const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;

/**
 * @param {string} name A folder, or the `owner/name` of a model on huggingface.co.
 * @param {string} [cache] Where downloads are kept.
 * @returns {import('../models/checkpoint.js').ModelFolder}
 */
export function modelFolder(name, cache = CACHE) {
  const isLocal = existsSync(name);
  if (!isLocal && !HUB_NAME.test(name)) {
    throw new Error(`${name} is neither a folder nor the owner/name of a model on huggingface.co.`);
  }
  return {
    name,
    async read(file) {
      const path = isLocal ? join(name, file) : join(cache, name, file);
      if (!isLocal && !existsSync(path)) await downloadTo(path, name, file);
      return existsSync(path) ? openAsBlob(path) : null;
    },
  };
}

/**
 * @param {string} path
 * @param {string} model
 * @param {string} file
 */
async function downloadTo(path, model, file) {
  const bar = progressBar(file, 'kB');
  // Only a whole file gets its name, so an interrupted download is never taken for the model.
  const partial = `${path}.${randomUUID()}.partial`;
  /** @param {ReadableStream<Uint8Array>} body */
  const store = async (body) => {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(partial, body);
    await rename(partial, path);
  };
  const cleanUp = () => {
    process.off('SIGINT', interrupt);
    bar.stop();
    rmSync(partial, { force: true });
  };
  const interrupt = () => {
    cleanUp();
    process.kill(process.pid, 'SIGINT');
  };
  process.on('SIGINT', interrupt);
  try {
    await download(model, file, store, {
      onProgress: ({ loaded, total }) =>
        bar.show(Math.ceil(loaded / 1e3), Math.ceil((total ?? loaded) / 1e3)),
    });
  } finally {
    cleanUp();
  }
}
