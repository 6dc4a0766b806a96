// A model that would run wrongly is refused with the reason, and leaves nothing behind.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import * as ht from 'halftensor';
import { loadEmbedder, loadLanguageModel, loadReranker } from 'halftensor/models';
import { expectError } from '../../api/files/support.js';
import { fixturePath, fromRecipe, reference, variantOf } from './support.js';

await ht.init();

const loaderOf = (name) => (/llama|qwen/.test(name) ? loadLanguageModel : loadEmbedder);

async function expectVariantRefused(name, changes, code, message, options) {
  const folder = await variantOf(name, changes);
  await expectError(() => loaderOf(name)(folder, options), code, message);
}

const crossEncoder = () => fromRecipe(reference('encoders').rerankers[0].recipe);

/** A copy of one of llama.cpp's files, with other properties. */
async function ggufWith(name, changes) {
  const path = join(await variantOf('tiny-llama'), 'changed.gguf');
  const tensors = await ht.load(fixturePath(name), { quantize: 'keep' });
  await ht.save(path, tensors, { properties: new Map([...tensors.properties, ...Object.entries(changes)]) });
  tensors.dispose();
  return path;
}

describe('a setting that we lack is named', () => {
  test.each([
    ['tiny-llama', { quantization_config: { quant_method: 'fp8' } }, /quantization_config.*\{ weights \}/],
    ['tiny-bert', { quantization_config: { quant_method: 'compressed-tensors' } }, /quantization_config/],
    ['tiny-llama', { model_type: 'gemma3' }, /model_type "gemma3".*llama, qwen2, qwen3/],
    ['tiny-llama', { hidden_act: 'xielu' }, /hidden_act "xielu"/],
    ['tiny-llama', { rope_scaling: { type: 'longrope' } }, /rope_scaling in config.json.*"longrope"/],
    ['tiny-llama', { rope_parameters: { rope_type: 'axial' } }, /rope_type "axial"/],
    ['tiny-llama', { partial_rotary_factor: 0.5 }, /partial_rotary_factor 0.5/],
    ['tiny-llama', { is_causal: false }, /is_causal false/],
    [
      'tiny-qwen3',
      { use_sliding_window: true, max_window_layers: 1, layer_types: null },
      /use_sliding_window/,
    ],
    ['tiny-qwen3', { layer_types: ['full_attention', 'sliding_attention'] }, /layer_types/],
    ['tiny-bert', { model_type: 'modernbert' }, /model_type "modernbert".*bert, distilbert/],
    ['tiny-bert', { model_type: 'constructor' }, /model_type "constructor"/],
    ['tiny-bert', { position_embedding_type: 'relative_key' }, /position_embedding_type "relative_key"/],
    ['tiny-bert', { is_decoder: true }, /is_decoder true/],
  ])('%s with %j', (name, settings, message) =>
    expectVariantRefused(name, { files: { 'config.json': settings } }, 'ARGUMENT', message),
  );

  const modules = (...types) =>
    types.map((type, index) => ({
      path: ['', '1_Pooling', '2'][index],
      type: `sentence_transformers.models.${type}`,
    }));

  test.each([
    [{ 'adapter_config.json': { peft_type: 'LORA' } }, /adapter_config.json.*merge/],
    [{ 'modules.json': modules('StaticEmbedding') }, /"StaticEmbedding" module/],
    [{ 'modules.json': modules('Transformer', 'Dense') }, /"Dense" module/],
    [{ 'modules.json': modules('Transformer', 'Pooling', 'Router') }, /"Router" module/],
    [{ 'modules.json': [{ path: '', type: 'custom_st.Transformer' }] }, /"custom_st.Transformer" module/],
    [
      { 'modules.json': modules('Transformer', 'Pooling', 'Dense'), '2/config.json': { use_residual: true } },
      /use_residual/,
    ],
    [{ '1_Pooling/config.json': { pooling_mode: 'median' } }, /pooling_mode "median"/],
    [{ 'sentence_bert_config.json': { tokenizer_args: { padding_side: 'left' } } }, /tokenizer_args/],
  ])('a sentence-transformers folder with %j', (files, message) =>
    expectVariantRefused('tiny-bert', { files }, 'ARGUMENT', message),
  );

  test.each([
    ['tiny-llama.gguf', { 'general.architecture': 'phi3' }, /general.architecture "phi3"/],
    ['tiny-llama.gguf', { 'llama.expert_count': 8 }, /llama.expert_count 8/],
    ['tiny-llama.gguf', { 'llama.rope.dimension_count': 4 }, /rope.dimension_count 4/],
    ['tiny-llama.gguf', { 'llama.rope.scaling.type': 'longrope' }, /scaling.type "longrope"/],
    ['gguf/bert-mean.gguf', { 'bert.attention.causal': true }, /attention.causal true/],
    ['gguf/bert-mean.gguf', { 'bert.pooling_type': 4 }, /pooling_type 4.*loadReranker/],
  ])('%s with %j', async (name, changes, message) => {
    const path = await ggufWith(name, changes);
    await expectError(() => loaderOf(name)(path), 'ARGUMENT', message);
  });
});

describe('weights', () => {
  const UP = 'model.layers.1.mlp.up_proj';

  test.each([
    ['tiny-llama', `${UP}.weight_scale`],
    ['tiny-llama', `${UP}.bias`],
    ['tiny-llama', 'model.layers.2.input_layernorm.weight'],
    ['tiny-bert', 'linear.weight'],
  ])('%s with %s, which nothing would use', (name, extra) =>
    expectVariantRefused(
      name,
      { tensors: (map) => map.set(extra, ht.ones([64])) },
      'ARGUMENT',
      RegExp(`not use.*"${extra}"`),
    ),
  );

  test.each([
    [
      'a missing one',
      (map) => map.delete(`${UP}.weight`),
      'FORMAT',
      /no weight "model.layers.1.mlp.up_proj.weight"/,
    ],
    [
      'an untied model with no output',
      (map) => map.delete('lm_head.weight'),
      'FORMAT',
      /no weight "lm_head.weight"/,
    ],
    [
      'another shape',
      (map) => map.set(`${UP}.weight`, ht.ones([32, 64])),
      'FORMAT',
      /\[32,64\].*need \[64,32\]/,
    ],
    [
      'integers',
      (map) => map.set(`${UP}.weight`, ht.ones([64, 32], { dtype: 'int8' })),
      'ARGUMENT',
      /as int8/,
    ],
  ])('%s', (_, tensors, code, message) => expectVariantRefused('tiny-llama', { tensors }, code, message));

  test.each(['float16', 'float8_e4m3fn'])('values that %s cannot hold, after others were read', (weights) => {
    const tensors = (map) => map.set(`${UP}.weight`, ht.full([64, 32], -1e5));
    return expectVariantRefused(
      'tiny-llama',
      { tensors },
      'ARGUMENT',
      RegExp(`up_proj.*${weights} cannot hold`),
      {
        weights,
      },
    );
  });
});

describe('a damaged or incomplete folder', () => {
  test.each([
    [
      { 'config.json': null },
      'IO',
      /no config.json. A folder needs config.json, tokenizer.json and model.safetensors/,
    ],
    [{ 'config.json': '{ "model_type": ' }, 'FORMAT', /config.json .* not valid JSON/],
    [{ 'config.json': [] }, 'FORMAT', /must hold an object/],
    [{ 'config.json': { model_type: null } }, 'FORMAT', /has no model_type/],
    [{ 'config.json': { hidden_size: '32' } }, 'FORMAT', /hidden_size "32", which must be an integer/],
    [{ 'config.json': { num_key_value_heads: 3 } }, 'FORMAT', /4 heads/],
    [{ 'config.json': { num_hidden_layers: 1e12 } }, 'FORMAT', /no weight "model.layers.2/],
    [{ 'generation_config.json': { eos_token_id: '</s>' } }, 'FORMAT', /eos_token_id "<\/s>"/],
    [{ 'model.safetensors': null }, 'IO', /none of model.safetensors/],
    [{ 'model.safetensors': null, 'pytorch_model.bin': 'PK' }, 'IO', /pytorch_model.bin is not read/],
    [
      { 'config.json': null, 'a.gguf': '', 'b.gguf': '' },
      'ARGUMENT',
      /choose one with \{ file \}: "a.gguf", "b.gguf"/,
    ],
  ])('%j', (files, code, message) => expectVariantRefused('tiny-llama', { files }, code, message));

  test.each([
    [{ 'modules.json': '{}' }, 'FORMAT', /list of modules/],
    [{ '1_Pooling': null }, 'IO', /"1_Pooling".* has no config.json/],
    [
      { 'config_sentence_transformers.json': { default_prompt_name: 'title' } },
      'FORMAT',
      /"title", but no such prompt/,
    ],
  ])('%j', (files, code, message) => expectVariantRefused('tiny-bert', { files }, code, message));

  test('a GGUF that holds only tensors', async () => {
    const tensors = await ht.load(fixturePath('tiny-llama/model.safetensors'));
    const blob = await ht.toBlob(tensors, { format: 'gguf' });
    tensors.dispose();
    await expectError(() => loadLanguageModel(blob), 'ARGUMENT', /no settings.*config.json/);
  });

  test('but one GGUF among its helpers is found', async () => {
    const folder = await variantOf('tiny-llama', { files: { 'config.json': null, 'mmproj-f16.gguf': '' } });
    cpSync(fixturePath('tiny-llama.gguf'), join(folder, 'Tiny.Q4_0.gguf'));
    const model = await loadLanguageModel(folder);
    expect(model.contextLength).toBe(1024);
    model.dispose();
  });
});

describe('the wrong loader says what kind of model it is', () => {
  test.each([
    [
      loadLanguageModel,
      'tiny-bert',
      /is an embedding model \(bert\).*loadEmbedder.*config.json, tokenizer.json/,
    ],
    [loadLanguageModel, 'gguf/bert-mean.gguf', /is an embedding model/],
    [loadEmbedder, 'tiny-llama', /is a language model \(llama\).*loadLanguageModel/],
    [loadEmbedder, 'tiny-llama.gguf', /is a language model/],
    [loadReranker, 'tiny-bert', /is an embedding model.*ForSequenceClassification/],
    [loadReranker, 'tiny-qwen3', /is a language model/],
  ])('%p on %s', (load, name, message) => expectError(() => load(fixturePath(name)), 'ARGUMENT', message));

  test('a cross-encoder is no language model', async () => {
    const folder = await crossEncoder();
    await expectError(() => loadLanguageModel(folder), 'ARGUMENT', /is a cross-encoder.*loadReranker/);
  });

  test('a decoder that was trained to embed writes no text', async () => {
    const path = await ggufWith('gguf/qwen3.gguf', { 'qwen3.pooling_type': 3 });
    await expectError(() => loadLanguageModel(path), 'ARGUMENT', /is an embedding model \(qwen3\)/);
  });

  test('a classifier of several labels does not rank', async () => {
    const settings = {
      architectures: ['BertForSequenceClassification'],
      id2label: { 0: 'a', 1: 'b', 2: 'c' },
    };
    const folder = await variantOf('tiny-bert', { files: { 'config.json': settings, 'modules.json': null } });
    await expectError(() => loadReranker(folder), 'ARGUMENT', /has 3 labels/);
  });
});

test.each([
  ['tiny-bert', { dtype: 'q8_0' }, /unknown option "dtype"; it takes weights/],
  ['tiny-bert', { contextLength: 8 }, /unknown option "contextLength"/],
  ['tiny-bert', { weights: 'int8' }, /weights must be one of q8_0, .*bfloat16/],
  ['tiny-bert', 'q8_0', /options must be an object/],
  ['tiny-llama', { contextLength: 0 }, /contextLength must be/],
  ['tiny-llama', { contextLength: 1025 }, /at most the model's 1024/],
  ['tiny-llama', { cacheDType: 'q8_0' }, /cacheDType must be one of/],
])('loading %s with %j', (name, options, message) =>
  expectError(() => loaderOf(name)(fixturePath(name), options), 'ARGUMENT', message),
);
