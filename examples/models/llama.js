// The Llama decoder (Touvron et al., 2023), which SmolLM2 shares. Weights stay as stored; activations are float32.
import * as ht from 'halftensor';
import { readConfig, Weights } from './checkpoint.js';

/**
 * @typedef {object} LlamaConfig
 * @property {number} hidden_size
 * @property {number} num_hidden_layers
 * @property {number} num_attention_heads
 * @property {number} [num_key_value_heads]
 * @property {number} [head_dim]
 * @property {number} max_position_embeddings
 * @property {number} rms_norm_eps
 * @property {number} [rope_theta] Where transformers 4 writes the base of the rotation.
 * @property {{ rope_theta: number, rope_type?: string }} [rope_parameters] Where transformers 5 does.
 * @property {boolean} [tie_word_embeddings]
 * @property {number | number[]} [eos_token_id]
 *
 * @typedef {Record<'attentionNorm' | 'query' | 'key' | 'value' | 'merge' | 'feedNorm' | 'gate' | 'up' | 'down', ht.Tensor>} Layer
 */

/** The keys and values of the tokens so far. All of its memory is taken at the start. */
export class KvCache {
  length = 0;

  /**
   * @param {Llama} model
   * @param {number} capacity The most tokens it will hold.
   */
  constructor({ config, headSize }, capacity) {
    const shape = [1, config.num_key_value_heads ?? config.num_attention_heads, capacity, headSize];
    this.layers = ht.scope(() =>
      Array.from({ length: config.num_hidden_layers }, () => ({
        keys: ht.zeros(shape),
        values: ht.zeros(shape),
      })),
    );
  }

  dispose() {
    for (const { keys, values } of this.layers) {
      keys.dispose();
      values.dispose();
    }
  }
}

export class Llama {
  #embeddings;
  /** @type {Layer[]} */
  #layers;
  #finalNorm;
  #output;
  #ropeBase;

  /**
   * @param {import('./checkpoint.js').ModelFolder} folder
   * @param {import('./checkpoint.js').LoadOptions} [options]
   */
  static async load(folder, options = {}) {
    /** @type {LlamaConfig} */
    const config = await readConfig(folder, {
      model_type: 'llama',
      hidden_act: 'silu',
      attention_bias: false,
      mlp_bias: false,
      rope_scaling: null,
    });
    if ((config.rope_parameters?.rope_type ?? 'default') !== 'default') {
      throw new Error(`${folder.name} scales its rotary positions, which this example does not.`);
    }
    const weights = await Weights.load(folder, options);
    return weights.handTo(() => new Llama(config, weights));
  }

  /**
   * @param {LlamaConfig} config
   * @param {Weights} weights
   */
  constructor(config, weights) {
    this.config = config;
    this.weights = weights;
    this.headSize = config.head_dim ?? config.hidden_size / config.num_attention_heads;
    this.#ropeBase = (config.rope_parameters ?? config).rope_theta ?? 10000;
    this.#embeddings = weights.get('model.embed_tokens.weight');
    this.#layers = Array.from({ length: config.num_hidden_layers }, (_, index) => {
      /** @param {string} name */
      const weight = (name) => weights.get(`model.layers.${index}.${name}.weight`);
      return {
        attentionNorm: weight('input_layernorm'),
        query: weight('self_attn.q_proj'),
        key: weight('self_attn.k_proj'),
        value: weight('self_attn.v_proj'),
        merge: weight('self_attn.o_proj'),
        feedNorm: weight('post_attention_layernorm'),
        gate: weight('mlp.gate_proj'),
        up: weight('mlp.up_proj'),
        down: weight('mlp.down_proj'),
      };
    });
    this.#finalNorm = weights.get('model.norm.weight');
    this.#output = config.tie_word_embeddings ? this.#embeddings : weights.get('lm_head.weight');
  }

  /**
   * Reads the tokens that follow those in the cache, and adds them to it.
   * @param {number[]} ids
   * @param {KvCache} cache
   * @returns {ht.Tensor} The logits of the next token, as float32 [vocabulary].
   */
  forward(ids, cache) {
    const norm = { eps: this.config.rms_norm_eps };
    return ht.scope(() => {
      /** @type {ht.Tensor} */
      let x = this.#embeddings.take(ht.tensor(ids, { dtype: 'int32' }), 0).to('float32');
      this.#layers.forEach((layer, index) => {
        const input = x;
        x = ht.scope(() => {
          const normed = input.rmsNorm(layer.attentionNorm, norm);
          const attended = input.add(this.#selfAttention(layer, normed, cache.layers[index], cache.length));
          return attended.add(feedForward(layer, attended.rmsNorm(layer.feedNorm, norm)));
        });
        input.dispose();
      });
      cache.length += ids.length;
      return x.get(-1).rmsNorm(this.#finalNorm, norm).linear(this.#output);
    });
  }

  /**
   * Grouped-query attention with rotary positions.
   * @param {Layer} layer
   * @param {ht.Tensor} x [length, hidden]
   * @param {{ keys: ht.Tensor, values: ht.Tensor }} cached
   * @param {number} start The position of the first row of `x`.
   */
  #selfAttention({ query, key, value, merge }, x, { keys, values }, start) {
    const [length] = x.shape;
    const rotation = { offset: start, base: this.#ropeBase };
    const [fresh, seen] = [`${start}:${start + length}`, `:${start + length}`];
    /** @param {ht.Tensor} weight */
    const heads = (weight) => x.linear(weight).reshape([1, length, -1, this.headSize]).swapAxes(1, 2);

    keys.slice('...', fresh, ':').copyFrom(heads(key).rope(rotation));
    values.slice('...', fresh, ':').copyFrom(heads(value));
    const context = ht.attention(
      heads(query).rope(rotation),
      keys.slice('...', seen, ':'),
      values.slice('...', seen, ':'),
      { causal: true },
    );
    return context.swapAxes(1, 2).reshape([length, -1]).linear(merge);
  }

  dispose() {
    this.weights.dispose();
  }
}

/**
 * SwiGLU.
 * @param {Layer} layer
 * @param {ht.Tensor} x
 */
function feedForward({ gate, up, down }, x) {
  return x.linear(gate).silu().mul(x.linear(up)).linear(down);
}
