// The tokenizers by themselves, since the public entry shows neither segments nor the text of chosen tokens.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import * as ht from 'halftensor';

await ht.init({ threads: 1 });

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
export const fixturePath = (name) => pathOf(`../../fixtures/tokenizers/${name}`);
export const fixture = (name) => JSON.parse(readFileSync(fixturePath(`${name}.json`), 'utf8'));

const { outputFiles } = buildSync({
  entryPoints: [pathOf('../../../bindings/js/models/text/index.ts')],
  external: [pathOf('../../../bindings/js/index.js')],
  bundle: true,
  format: 'cjs',
  target: 'es2022',
  write: false,
});
const bundle = {};
new Function('module', 'require', outputFiles[0].text)(bundle, () => ht);

/** @param {Record<string, string | object>} files By name: text, or a value to write as JSON. */
export function tokenizerOf(files) {
  return bundle.exports.readTokenizer('load', {
    label: 'the folder',
    list: async () => Object.keys(files),
    text: async (name) => (typeof files[name] === 'string' ? files[name] : JSON.stringify(files[name])),
  });
}

/** @param changes Properties under `tokenizer.ggml`, or with their whole names. `null` removes one. */
export async function ggufTokenizerOf(path, changes = {}) {
  const file = await ht.open(path);
  const properties = new Map(file.properties);
  await file.close();
  for (const [name, value] of Object.entries(changes)) {
    const key = name.startsWith('tokenizer.') ? name : `tokenizer.ggml.${name}`;
    if (value === null) properties.delete(key);
    else properties.set(key, { value });
  }
  return bundle.exports.ggufTokenizer('load', 'the file', properties);
}

/** What each token adds to the prompt, and then what the end does. */
export function piecesOf(tokenizer, ids, prompt = []) {
  const stream = tokenizer.stream(prompt);
  return [...ids.map((id) => stream.push(id)), stream.end()];
}
