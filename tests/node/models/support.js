// The tiny models of tests/fixtures/models/, their variants, and comparisons with PyTorch's results.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import * as ht from 'halftensor';
import { fixturePath } from '../../support/hub.js';

export { fixturePath };

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

/** What Python gave, as the scripts beside the file wrote it. */
export const reference = (name) => readJson(fixturePath(`${name}.json`));

export const unpack = (base64) => [...new Float32Array(new Uint8Array(Buffer.from(base64, 'base64')).buffer)];

let scratch;
afterAll(() => scratch && rmSync(scratch, { recursive: true }));

function newFolder() {
  scratch ??= mkdtempSync(join(tmpdir(), 'halftensor-models-'));
  return mkdtempSync(join(scratch, 'variant-'));
}

function changeFile(path, change) {
  if (change === null) return rmSync(path, { recursive: true });
  mkdirSync(dirname(path), { recursive: true });
  if (typeof change === 'string' || ArrayBuffer.isView(change)) return writeFileSync(path, change);
  if (Array.isArray(change)) return writeFileSync(path, JSON.stringify(change));
  const settings = Object.entries({ ...(existsSync(path) && readJson(path)), ...change });
  writeFileSync(path, JSON.stringify(Object.fromEntries(settings.filter(([key]) => change[key] !== null))));
}

async function changeTensors(folder, change, shards) {
  const whole = join(folder, 'model.safetensors');
  const loaded = await ht.load(whole);
  const tensors = new Map(loaded);
  await change(tensors);
  rmSync(whole);
  const numbered = (number) => String(number).padStart(5, '0');
  const fileOf = (index) =>
    shards
      ? `model-${numbered((index % shards) + 1)}-of-${numbered(shards)}.safetensors`
      : 'model.safetensors';
  const places = Object.fromEntries([...tensors.keys()].sort().map((name, index) => [name, fileOf(index)]));
  for (const file of new Set(Object.values(places))) {
    await ht.save(join(folder, file), new Map([...tensors].filter(([name]) => places[name] === file)));
  }
  if (shards) changeFile(`${whole}.index.json`, { metadata: {}, weight_map: places });
  for (const tensor of new Set([...loaded.values(), ...tensors.values()])) tensor.dispose();
}

async function assemble(copies, { files = {}, tensors, shards }) {
  const folder = newFolder();
  for (const [source, place] of copies) cpSync(fixturePath(source), join(folder, place), { recursive: true });
  if (tensors) await changeTensors(folder, tensors, shards);
  for (const [path, change] of Object.entries(files)) changeFile(join(folder, path), change);
  return folder;
}

/**
 * The path of a changed copy of a tiny model, which lasts until the test file ends.
 * @param {string} name Such as `tiny-llama`.
 * @param {object} changes
 * @param {Record<string, object | string | null>} [changes.files] By path: settings to merge into a JSON
 *   object, or a whole list, text or bytes. `null` removes a setting or a file.
 * @param {(tensors: Map<string, ht.Tensor>) => unknown} [changes.tensors] Changes the weights' map in place.
 *   What it adds is disposed.
 */
export const variantOf = (name, changes = {}) => assemble([[name, '.']], changes);

/** The path of the folder that Python loaded for a case. recipes.py describes the steps. */
export function fromRecipe({ copy, rename, add, drop, shards, files }) {
  const renamed = (name) => (rename ?? []).reduce((text, [from, to]) => text.replace(RegExp(from), to), name);
  async function tensors(map) {
    const entries = Array.from(map, ([name, tensor]) => [renamed(name), tensor]);
    if (add) entries.push(...(await ht.load(fixturePath(`parts/${add}.safetensors`))));
    map.clear();
    for (const [name, tensor] of entries) {
      if (drop && RegExp(drop).test(name)) tensor.dispose();
      else map.set(name, tensor);
    }
  }
  return assemble(copy, { files, shards, tensors: (rename || add || drop || shards) && tensors });
}

/** Runs `work` on a model that is being loaded, and then frees it. */
export async function withModel(loading, work) {
  const model = await loading;
  try {
    return await work(model);
  } finally {
    model.dispose();
  }
}

/** Frees a result and gives its values, which must be float32 of that shape. */
export function valuesOf(tensor, shape) {
  const found = { dtype: tensor.dtype, shape: tensor.shape, values: tensor.toArray() };
  tensor.dispose();
  expect(found).toMatchObject({ dtype: 'float32', shape });
  return found.values;
}

/** All of a generation, in the form of Python's replies. */
export async function replyOf(model, input, options) {
  const items = [];
  for await (const item of model.generate(input, options)) items.push(item);
  return {
    prompt: model.tokenize(input),
    tokens: items.map(({ token }) => token),
    text: items.map(({ text }) => text).join(''),
    finishReason: items.at(-1).finishReason,
  };
}

/** Chats as Python did, with each turn reading the replies before it. */
export async function expectConversation(model, turns, maxTokens) {
  const messages = [];
  for (const { message, ...expected } of turns) {
    messages.push({ role: 'user', content: message });
    expect(await replyOf(model, messages, { maxTokens })).toEqual(expected);
    messages.push({ role: 'assistant', content: expected.text });
  }
}

/** The logits that decoders.json keeps: a few at every position, and all at the last. */
export function keptLogits(model, { ids, columns }, vocabulary) {
  const rows = valuesOf(model.logits(ids), [ids.length, vocabulary]);
  return [...rows.flatMap((row) => columns.map((column) => row[column])), ...rows.at(-1)];
}

function differences(found, expected) {
  expect(found.length).toBe(expected.length);
  return expected.map((value, index) => found[index] - value);
}

const largest = (values) => Math.max(...values.map(Math.abs));

/** The largest error, as a share of the largest value. */
export const largestError = (found, expected) => largest(differences(found, expected)) / largest(expected);

/** The RMS error, as a share of the values' RMS. */
export const rmsError = (found, expected) =>
  Math.hypot(...differences(found, expected)) / Math.hypot(...expected);

/**
 * For `largestError`, where the weights are PyTorch's and only the order of sums differs. PyTorch's own float32
 * is up to 1.9e-6 from its float64 on these models. The nearest wrong model, with the other GELU, is 2e-4 away.
 */
export const FLOAT32_ERROR = 2e-5;

/**
 * For `rmsError`, where products round their input to 8 bits. llama.cpp does that too, and is 0.6% to 1.7%
 * from PyTorch on these files.
 */
export const INTEGER_ERROR = 0.035;

export const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);
