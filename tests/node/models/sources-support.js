// For tests of where models come from: a hub and a cache for each test, and proofs that the right model came.
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadEmbedder, loadLanguageModel } from 'halftensor/models';
import * as ht from 'halftensor';
import { filesOf, padded, serveHub } from '../../support/hub.js';
import {
  FLOAT32_ERROR,
  fixturePath,
  largestError,
  reference,
  replyOf,
  unpack,
  valuesOf,
  withModel,
} from './support.js';

await ht.init();

export const MIB = 2 ** 20;
export const BERT = filesOf('tiny-bert');
export const largeBert = (padding) => ({
  ...BERT,
  'model.safetensors': padded(BERT['model.safetensors'], padding),
});

/** Gives each test an empty `home` for the cache and a `hub` that has `org/bert`. `closing` takes more servers. */
export function eachWithHub() {
  const context = { closing: (server) => (servers.push(server), server) };
  const servers = [];
  beforeEach(async () => {
    for (const name in process.env) if (/^(HF|HUGGING_FACE)_/.test(name)) delete process.env[name];
    context.hub = context.closing(await serveHub());
    context.commit = context.hub.publish('org/bert', BERT);
    context.home = mkdtempSync(join(tmpdir(), 'halftensor-home-'));
    Object.assign(process.env, { HF_HOME: context.home, HF_ENDPOINT: context.hub.url });
  });
  afterEach(async () => {
    await Promise.all(servers.splice(0).map((server) => server.close()));
    rmSync(context.home, { recursive: true });
    expect(ht.memory().totalCount).toBe(0);
  });
  return context;
}

export const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((path) => join(folder, path))
    .filter((path) => statSync(path).isFile());

/** How far the model's vector is from the one that sentence-transformers gives for tiny-bert. */
export function errorFromBert(source, options) {
  const [{ text, vector }] = reference('tiny-bert');
  return withModel(loadEmbedder(source, { weights: 'float32', ...options }), async (model) =>
    largestError(valuesOf(await model.embed(text), [32]), unpack(vector)),
  );
}

export async function expectBert(source, options) {
  expect(await errorFromBert(source, options)).toBeLessThan(FLOAT32_ERROR);
}

const decoders = reference('decoders');
export const QWEN = 'gguf/qwen2.gguf';

/** That the model replies as PyTorch does with the weights of `QWEN`. */
export function expectQwen(source, options) {
  const { replies } = decoders.ggufs.find(({ file }) => file === QWEN);
  return withModel(loadLanguageModel(source, { weights: 'float32', ...options }), async (model) => {
    expect(await replyOf(model, decoders.inputs[0], { maxTokens: decoders.maxTokens })).toEqual(replies[0]);
  });
}

/** `QWEN` as the two parts of a split set, by their names. */
export async function splitQwen() {
  const tensors = await ht.load(fixturePath(QWEN), { quantize: 'keep' });
  const parts = {};
  for (const index of [0, 1]) {
    const properties = new Map([
      ...(index ? [] : tensors.properties),
      ['split.no', index],
      ['split.count', 2],
    ]);
    const part = new Map([...tensors].filter((_, at) => at % 2 === index));
    const blob = await ht.toBlob(part, { format: 'gguf', properties });
    parts[`q-0000${index + 1}-of-00002.gguf`] = Buffer.from(await blob.arrayBuffer());
  }
  tensors.dispose();
  return parts;
}

export const rejectsWith = (promise, code, message, more) =>
  expect(promise).rejects.toMatchObject({ code, message: expect.stringMatching(message), ...more });
