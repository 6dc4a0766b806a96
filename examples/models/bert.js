// The BERT encoder (Devlin et al., 2018), which MiniLM shares. Weights stay narrow; activations are float32.
import * as ht from 'halftensor';
import { readConfig, Weights } from './checkpoint.js';

/**
 * @typedef {object} BertConfig
 * @property {number} hidden_size
 * @property {number} num_hidden_layers
 * @property {number} num_attention_heads
 * @property {number} max_position_embeddings
 * @property {number} layer_norm_eps
 *
 * @typedef {(x: ht.Tensor) => ht.Tensor} Transform
 * @typedef {Record<'query' | 'key' | 'value' | 'merge' | 'attentionNorm' | 'up' | 'down' | 'outputNorm', Transform>} Layer
 * @typedef {import('./checkpoint.js').LoadOptions & { dtype?: 'float16' | 'bfloat16' | 'float32' }} BertOptions
 */

export class Bert {
  #embeddings;
  /** @type {Layer[]} */
  #layers;

  /**
   * @param {import('./checkpoint.js').ModelFolder} folder
   * @param {BertOptions} [options] `dtype` is the type to hold the weights in.
   */
  static async load(folder, { dtype = 'float16', ...options } = {}) {
    /** @type {BertConfig} */
    const config = await readConfig(folder, {
      model_type: 'bert',
      hidden_act: 'gelu',
      position_embedding_type: 'absolute',
    });
    const weights = await Weights.load(folder, { dtype, skip: /^pooler\.|position_ids$/, ...options });
    return weights.handTo(() => new Bert(config, weights));
  }

  /**
   * @param {BertConfig} config
   * @param {Weights} weights
   */
  constructor(config, weights) {
    this.config = config;
    this.weights = weights;

    /** @type {(name: string) => Transform} */
    const dense = (name) => {
      const [weight, bias] = [weights.get(`${name}.weight`), weights.get(`${name}.bias`)];
      return (x) => x.linear(weight, bias);
    };
    /** @type {(name: string) => Transform} */
    const layerNorm = (name) => {
      const [weight, bias] = [weights.get(`${name}.weight`), weights.get(`${name}.bias`)];
      return (x) => x.layerNorm(weight, bias, { eps: config.layer_norm_eps });
    };

    this.#embeddings = {
      words: weights.get('embeddings.word_embeddings.weight'),
      positions: weights.get('embeddings.position_embeddings.weight'),
      segments: weights.get('embeddings.token_type_embeddings.weight'),
      norm: layerNorm('embeddings.LayerNorm'),
    };
    this.#layers = Array.from({ length: config.num_hidden_layers }, (_, index) => {
      const layer = `encoder.layer.${index}`;
      return {
        query: dense(`${layer}.attention.self.query`),
        key: dense(`${layer}.attention.self.key`),
        value: dense(`${layer}.attention.self.value`),
        merge: dense(`${layer}.attention.output.dense`),
        attentionNorm: layerNorm(`${layer}.attention.output.LayerNorm`),
        up: dense(`${layer}.intermediate.dense`),
        down: dense(`${layer}.output.dense`),
        outputNorm: layerNorm(`${layer}.output.LayerNorm`),
      };
    });
  }

  /**
   * @param {ht.Tensor} ids Tokens, as integers [batch, length].
   * @param {ht.Tensor} [isToken] bool [batch, length], false where a row is padded.
   * @returns {ht.Tensor} Each token's final state, as float32 [batch, length, hidden].
   */
  forward(ids, isToken) {
    return ht.scope(() => {
      const mask = isToken?.slice(':', null, null, ':');
      let x = this.#embed(ids);
      for (const layer of this.#layers) {
        const input = x;
        x = ht.scope(() => {
          const attended = layer.attentionNorm(input.add(this.#selfAttention(layer, input, mask)));
          return layer.outputNorm(attended.add(layer.down(layer.up(attended).gelu())));
        });
        input.dispose();
      }
      return x;
    });
  }

  /** @param {ht.Tensor} ids */
  #embed(ids) {
    const { words, positions, segments, norm } = this.#embeddings;
    const tokens = words.take(ids, 0).to('float32');
    return norm(tokens.add(segments.get(0)).add(positions.slice(`:${ids.shape[1]}`)));
  }

  /**
   * @param {Layer} layer
   * @param {ht.Tensor} x
   * @param {ht.Tensor} [mask]
   */
  #selfAttention({ query, key, value, merge }, x, mask) {
    const [batch, length] = x.shape;
    /** @type {Transform} */
    const heads = (t) => t.reshape([batch, length, this.config.num_attention_heads, -1]).swapAxes(1, 2);
    const context = ht.attention(heads(query(x)), heads(key(x)), heads(value(x)), { mask });
    return merge(context.swapAxes(1, 2).reshape(x.shape));
  }

  dispose() {
    this.weights.dispose();
  }
}
