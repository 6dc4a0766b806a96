// How the encoders differ: in the names of their settings and weights, and in how they count positions.
import type { FoundModel } from '../files/layout.js';
import { ACTIVATIONS, type Transform } from '../layers.js';
import type { Settings } from '../settings.js';

export type LayerPart = 'query' | 'key' | 'value' | 'merge' | 'attentionNorm' | 'up' | 'down' | 'outputNorm';

export interface EncoderNames extends Readonly<Record<LayerPart, string>> {
  /** What the encoder's names begin with in a checkpoint that also has a head. */
  readonly prefix: string;
  readonly words: string;
  readonly positions: string;
  readonly segments?: string;
  /** A bias for each head and distance. */
  readonly distances?: string;
  readonly firstNorm: string;
  /** A layer's number and the name of its part follow this. */
  readonly layers: string;
  /** A classifier's two layers. The first name has the prefix if it begins with a dot. */
  readonly classifier?: readonly [hidden: string, activation: Transform, output: string];
}

export interface EncoderConfig {
  readonly names: EncoderNames;
  readonly width: number;
  readonly innerWidth: number;
  readonly layers: number;
  readonly heads: number;
  /** The rows of the table of positions. */
  readonly positions: number;
  /** If set, positions count from just after this token's id, and skip that token. */
  readonly paddingId?: number;
  readonly eps: number;
  readonly activation: Transform;
}

const tanh: Transform = (x) => x.tanh();

const BERT: EncoderNames = {
  prefix: 'bert.',
  words: 'embeddings.word_embeddings',
  positions: 'embeddings.position_embeddings',
  segments: 'embeddings.token_type_embeddings',
  firstNorm: 'embeddings.LayerNorm',
  layers: 'encoder.layer',
  query: 'attention.self.query',
  key: 'attention.self.key',
  value: 'attention.self.value',
  merge: 'attention.output.dense',
  attentionNorm: 'attention.output.LayerNorm',
  up: 'intermediate.dense',
  down: 'output.dense',
  outputNorm: 'output.LayerNorm',
  classifier: ['.pooler.dense', tanh, 'classifier'],
};

const ROBERTA: EncoderNames = {
  ...BERT,
  prefix: 'roberta.',
  classifier: ['classifier.dense', tanh, 'classifier.out_proj'],
};

const MPNET: EncoderNames = {
  ...ROBERTA,
  prefix: 'mpnet.',
  segments: undefined,
  distances: 'encoder.relative_attention_bias',
  query: 'attention.attn.q',
  key: 'attention.attn.k',
  value: 'attention.attn.v',
  merge: 'attention.attn.o',
  attentionNorm: 'attention.LayerNorm',
};

const DISTILBERT: EncoderNames = {
  ...BERT,
  prefix: 'distilbert.',
  segments: undefined,
  layers: 'transformer.layer',
  query: 'attention.q_lin',
  key: 'attention.k_lin',
  value: 'attention.v_lin',
  merge: 'attention.out_lin',
  attentionNorm: 'sa_layer_norm',
  up: 'ffn.lin1',
  down: 'ffn.lin2',
  outputNorm: 'output_layer_norm',
  classifier: ['pre_classifier', ACTIVATIONS.relu, 'classifier'],
};

const LLAMA_CPP: EncoderNames = {
  prefix: '',
  words: 'token_embd',
  positions: 'position_embd',
  segments: 'token_types',
  firstNorm: 'token_embd_norm',
  layers: 'blk',
  query: 'attn_q',
  key: 'attn_k',
  value: 'attn_v',
  merge: 'attn_output',
  attentionNorm: 'attn_output_norm',
  up: 'ffn_up',
  down: 'ffn_down',
  outputNorm: 'layer_output_norm',
};

// The defaults are those of transformers.
function bertLike(config: Settings, names: EncoderNames, paddingId?: number): EncoderConfig {
  config.require({ position_embedding_type: 'absolute', is_decoder: false });
  return {
    names,
    width: config.size('hidden_size', 768),
    innerWidth: config.size('intermediate_size', 3072),
    layers: config.size('num_hidden_layers', 12),
    heads: config.size('num_attention_heads', 12),
    positions: config.size('max_position_embeddings', 512),
    paddingId,
    eps: config.number('layer_norm_eps', 1e-12),
    activation: config.choice('hidden_act', ACTIVATIONS, 'gelu'),
  };
}

const roberta = (config: Settings) => bertLike(config, ROBERTA, config.number('pad_token_id', 1));

const FAMILIES: Readonly<Record<string, (config: Settings) => EncoderConfig>> = {
  bert: (config) => bertLike(config, BERT),
  distilbert: (config) => ({
    names: DISTILBERT,
    width: config.size('dim', 768),
    innerWidth: config.size('hidden_dim', 3072),
    layers: config.size('n_layers', 6),
    heads: config.size('n_heads', 12),
    positions: config.size('max_position_embeddings', 512),
    eps: 1e-12,
    activation: config.choice('activation', ACTIVATIONS, 'gelu'),
  }),
  roberta,
  'xlm-roberta': roberta,
  mpnet: (config) => bertLike(config, MPNET, 1),
};

function llamaCppBert(config: Settings): EncoderConfig {
  config.require({ 'bert.attention.causal': false });
  return {
    names: LLAMA_CPP,
    width: config.size('bert.embedding_length'),
    innerWidth: config.size('bert.feed_forward_length'),
    layers: config.size('bert.block_count'),
    heads: config.size('bert.attention.head_count'),
    positions: config.size('bert.context_length'),
    eps: config.number('bert.attention.layer_norm_epsilon'),
    activation: ACTIVATIONS.gelu,
  };
}

export function isEncoder({ architecture }: FoundModel): boolean {
  return Object.hasOwn(FAMILIES, architecture);
}

export function readEncoderConfig({ config, isLlamaCpp }: FoundModel): EncoderConfig {
  const read = isLlamaCpp
    ? config.choice('general.architecture', { bert: llamaCppBert })
    : config.choice('model_type', FAMILIES);
  const result = read(config);
  if (result.width % result.heads === 0) return result;
  throw config.error('FORMAT', `has ${result.heads} heads, which do not divide its width of ${result.width}`);
}

/** The longest input that has positions. */
export function tokenLimit({ positions, paddingId = -1 }: EncoderConfig): number {
  return positions - paddingId - 1;
}
