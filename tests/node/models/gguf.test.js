// Tiny models in GGUF files, against PyTorch on the values that the files' blocks stand for.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { loadEmbedder, loadLanguageModel } from 'halftensor/models';
import * as ht from 'halftensor';
import { run } from '../files/command.js';
import {
  FLOAT32_ERROR,
  INTEGER_ERROR,
  fixturePath,
  keptLogits,
  largestError,
  reference,
  replyOf,
  rmsError,
  unpack,
  valuesOf,
  variantOf,
  withModel,
} from './support.js';

await ht.init();

const [encoders, decoders] = ['encoders', 'decoders'].map(reference);
const EXACT = { weights: 'float32' };

/** Tests the language model whose path `source` gives. */
function testDecoder(source, { vocabulary, logits, replies }) {
  test('gives the logits and replies in float32', async () => {
    await withModel(loadLanguageModel(await source(), EXACT), async (model) => {
      expect(largestError(keptLogits(model, decoders, vocabulary), unpack(logits))).toBeLessThan(
        FLOAT32_ERROR,
      );
      for (const [index, input] of decoders.inputs.entries()) {
        expect(await replyOf(model, input, { maxTokens: decoders.maxTokens })).toEqual(replies[index]);
      }
    });
  });

  test('is within the rounding of activations as stored', async () => {
    await withModel(loadLanguageModel(await source()), (model) => {
      expect(rmsError(keptLogits(model, decoders, vocabulary), unpack(logits))).toBeLessThan(INTEGER_ERROR);
    });
  });
}

describe.each(decoders.ggufs)('$file, in $type', (expected) => {
  testDecoder(() => fixturePath(expected.file), expected);
});

describe('a folder whose weights the command made into model.gguf', () => {
  testDecoder(async () => {
    const folder = await variantOf('tiny-llama');
    const [before, after] = ['model.safetensors', 'model.gguf'].map((file) => join(folder, file));
    expect(await run('convert', before, after, '--quantize', 'q8_0')).toMatchObject({ status: 0 });
    rmSync(before);
    return folder;
  }, decoders.converted);
});

test('a folder loaded in q8_0 has the values of those blocks', () =>
  withModel(loadLanguageModel(fixturePath('tiny-llama'), { weights: 'q8_0' }), (model) => {
    const { vocabulary, logits } = decoders.converted;
    expect(rmsError(keptLogits(model, decoders, vocabulary), unpack(logits))).toBeLessThan(INTEGER_ERROR);
  }));

describe.each(encoders.ggufs)('$file, in $type', ({ file, type, dimensions, maxTokens, calls }) => {
  const { texts } = encoders;
  const embedded = async (model, options) =>
    valuesOf(await model.embed(texts, options), [texts.length, dimensions]).flat();

  test('gives the vectors in float32', () =>
    withModel(loadEmbedder(fixturePath(file), EXACT), async (model) => {
      expect([model.dimensions, model.maxTokens]).toEqual([dimensions, maxTokens]);
      for (const { options, vectors } of calls) {
        expect(largestError(await embedded(model, options), unpack(vectors))).toBeLessThan(FLOAT32_ERROR);
      }
    }));

  test('gives normalised vectors by default', () =>
    withModel(loadEmbedder(fixturePath(file)), async (model) => {
      const { vectors } = calls.find(({ options }) => options.normalize);
      const bound = type === 'f16' ? FLOAT32_ERROR : INTEGER_ERROR;
      expect(rmsError(await embedded(model), unpack(vectors))).toBeLessThan(bound);
    }));
});
