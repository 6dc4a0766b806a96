// Tiny models that stand in for those that a sample names. Their output is nonsense, and their width is 32.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as ht from 'halftensor';
import { fromRecipe, reference } from '../node/models/support.js';
import { filesOf, modelFixture } from '../support/hub.js';

await ht.init({ threads: 1 });

const STAND_INS = {
  Embedder: { folder: filesOf('tiny-bert'), gguf: 'gguf/bert-mean.gguf' },
  Reranker: { folder: filesOf(await fromRecipe(reference('encoders').rerankers[0].recipe)) },
  LanguageModel: { folder: filesOf('tiny-llama'), gguf: 'tiny-llama.gguf' },
};

const LOADER_CALL = /\bload(Embedder|Reranker|LanguageModel)\(\s*'([^']+)'([^;]*)/g;

/**
 * Publishes on `hub` each model that a sample loads by a literal name, with the `file` and `revision` that it asks for.
 * @returns {Record<string, Buffer>} The files of those that it loads by a path, without the leading `./` or `/`.
 */
export function provideModels(source, hub) {
  const local = {};
  for (const [, kind, location, options] of source.matchAll(LOADER_CALL)) {
    const { folder, gguf } = STAND_INS[kind];
    const option = (name) => new RegExp(`\\b${name}: '([^']+)'`).exec(options)?.[1];
    const files = option('file') ? { [option('file')]: readFileSync(modelFixture(gguf)) } : folder;
    const path = location.replace(/^\.?\//, '');
    if (path.endsWith('.gguf')) local[path] = readFileSync(modelFixture(gguf));
    else if (path === location) hub.publish(location, files, option('revision'));
    else for (const [name, bytes] of Object.entries(files)) local[join(path, name)] = bytes;
  }
  return local;
}

export function writeFiles(folder, files) {
  for (const [path, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes);
  }
}
