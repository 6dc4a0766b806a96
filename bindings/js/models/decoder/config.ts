// The settings and the names of weights of Llama, Qwen2 and Qwen3, as transformers and llama.cpp write them.
import type { FoundModel } from '../files/layout.js';
import { ACTIVATIONS, type Transform } from '../layers.js';
import type { Settings } from '../settings.js';
import { llamaCppRotation, readRotation, type Rotation } from './rotation.js';

export type Projection = 'query' | 'key' | 'value' | 'merge' | 'gate' | 'up' | 'down';

export type LayerPart = Projection | 'attentionNorm' | 'feedNorm' | 'queryNorm' | 'keyNorm';

export interface DecoderNames extends Readonly<Record<LayerPart, string>> {
  /** What all names but the output's begin with, unless the checkpoint was saved without its head. */
  readonly prefix: string;
  readonly words: string;
  /** A layer's number and the name of its part follow this. */
  readonly layers: string;
  readonly lastNorm: string;
  readonly output: string;
}

export interface DecoderConfig {
  readonly names: DecoderNames;
  readonly width: number;
  readonly innerWidth: number;
  readonly layers: number;
  readonly heads: number;
  readonly keyHeads: number;
  readonly headSize: number;
  readonly contextLength: number;
  readonly eps: number;
  readonly activation: Transform;
  readonly rotation: Rotation;
  /** llama.cpp's converter reorders a Llama's queries and keys, so that neighbours rotate together. */
  readonly isInterleaved: boolean;
  /** Whether each head of the queries and keys is normalised. */
  readonly hasHeadNorms: boolean;
  /** Which projections add a bias. A GGUF does not say: there it is those that have one. */
  readonly biased?: readonly Projection[];
  /** Whether the table of words may also serve as the output. */
  readonly isTied: boolean;
}

const TRANSFORMERS: DecoderNames = {
  prefix: 'model.',
  words: 'embed_tokens',
  layers: 'layers',
  lastNorm: 'norm',
  output: 'lm_head',
  attentionNorm: 'input_layernorm',
  query: 'self_attn.q_proj',
  key: 'self_attn.k_proj',
  value: 'self_attn.v_proj',
  queryNorm: 'self_attn.q_norm',
  keyNorm: 'self_attn.k_norm',
  merge: 'self_attn.o_proj',
  feedNorm: 'post_attention_layernorm',
  gate: 'mlp.gate_proj',
  up: 'mlp.up_proj',
  down: 'mlp.down_proj',
};

const LLAMA_CPP: DecoderNames = {
  prefix: '',
  words: 'token_embd',
  layers: 'blk',
  lastNorm: 'output_norm',
  output: 'output',
  attentionNorm: 'attn_norm',
  query: 'attn_q',
  key: 'attn_k',
  value: 'attn_v',
  queryNorm: 'attn_q_norm',
  keyNorm: 'attn_k_norm',
  merge: 'attn_output',
  feedNorm: 'ffn_norm',
  gate: 'ffn_gate',
  up: 'ffn_up',
  down: 'ffn_down',
};

interface Family {
  readonly biased: (config: Settings) => Projection[];
  readonly hasHeadNorms?: boolean;
  /** The defaults of transformers, where they differ. */
  readonly defaults: { readonly contextLength: number; readonly headSize?: number };
}

const attentionBiases = (config: Settings): Projection[] =>
  config.flag('attention_bias', false) ? ['query', 'key', 'value', 'merge'] : [];

const FAMILIES: Readonly<Record<string, Family>> = {
  llama: {
    biased: (config) =>
      attentionBiases(config).concat(config.flag('mlp_bias', false) ? ['gate', 'up', 'down'] : []),
    defaults: { contextLength: 2048 },
  },
  qwen2: { biased: () => ['query', 'key', 'value'], defaults: { contextLength: 32768 } },
  qwen3: { biased: attentionBiases, hasHeadNorms: true, defaults: { contextLength: 32768, headSize: 128 } },
};

function fromTransformers(config: Settings): DecoderConfig {
  const { biased, hasHeadNorms = false, defaults } = config.choice('model_type', FAMILIES);
  config.require({ is_causal: true });
  const [width, heads, layers] = ['hidden_size', 'num_attention_heads', 'num_hidden_layers'].map((key) =>
    config.size(key),
  );
  if (config.list('layer_types').some((type) => type !== 'full_attention'))
    throw config.unsupported('layer_types');
  // Only the layers from this one on have the window.
  if (config.number('max_window_layers', 28) < layers) config.require({ use_sliding_window: false });
  const headSize = config.size('head_dim', defaults.headSize ?? Math.floor(width / heads));
  const contextLength = config.size('max_position_embeddings', defaults.contextLength);
  return {
    names: TRANSFORMERS,
    width,
    innerWidth: config.size('intermediate_size'),
    layers,
    heads,
    keyHeads: config.size('num_key_value_heads', heads),
    headSize,
    contextLength,
    eps: config.number('rms_norm_eps', 1e-6),
    activation: config.choice('hidden_act', ACTIVATIONS, 'silu'),
    rotation: readRotation(config, headSize, contextLength),
    isInterleaved: false,
    hasHeadNorms,
    biased: biased(config),
    isTied: config.flag('tie_word_embeddings', false),
  };
}

function fromLlamaCpp(config: Settings, architecture: string): DecoderConfig {
  const { hasHeadNorms = false } = config.choice('general.architecture', FAMILIES);
  const key = (name: string) => `${architecture}.${name}`;
  const [width, heads] = [config.size(key('embedding_length')), config.size(key('attention.head_count'))];
  const headSize = config.size(key('attention.key_length'), Math.floor(width / heads));
  const contextLength = config.size(key('context_length'));
  config.require({
    [key('expert_count')]: 0,
    [key('attention.causal')]: true,
    [key('attention.value_length')]: headSize,
  });
  return {
    names: LLAMA_CPP,
    width,
    innerWidth: config.size(key('feed_forward_length')),
    layers: config.size(key('block_count')),
    heads,
    keyHeads: config.size(key('attention.head_count_kv'), heads),
    headSize,
    contextLength,
    eps: config.number(key('attention.layer_norm_rms_epsilon')),
    activation: ACTIVATIONS.silu,
    rotation: llamaCppRotation(config, architecture, headSize, contextLength),
    isInterleaved: architecture === 'llama',
    hasHeadNorms,
    isTied: true,
  };
}

export function isDecoder({ architecture }: FoundModel): boolean {
  return Object.hasOwn(FAMILIES, architecture);
}

export function readDecoderConfig({ config, isLlamaCpp, architecture }: FoundModel): DecoderConfig {
  const result = isLlamaCpp ? fromLlamaCpp(config, architecture) : fromTransformers(config);
  const { heads, keyHeads, headSize, contextLength, rotation } = result;
  if (heads % keyHeads !== 0 || headSize % 2 !== 0) {
    throw config.error(
      'FORMAT',
      `has ${heads} heads of size ${headSize} for ${keyHeads} of keys, which cannot be`,
    );
  }
  return { ...result, contextLength: Math.max(contextLength, rotation.contextLength ?? 0) };
}
