// Whisper's encoder and decoder, with the names that transformers gives their weights.
import * as ht from 'halftensor';

/** @typedef {import('halftensor').Tensor} Tensor */
/** @typedef {{ keys: Tensor, values: Tensor }} Memory Each is `[1, heads, positions, size]`. */

export class WhisperLayers {
  #weights;
  #config;

  /**
   * @param {import('./checkpoint.js').Weights} weights
   * @param {{ encoder_layers: number, decoder_layers: number, encoder_attention_heads: number }} config
   */
  constructor(weights, config) {
    this.#weights = weights;
    this.#config = config;
  }

  /**
   * From a spectrogram to a state for every other frame.
   * @param {Tensor} spectrogram
   */
  encode(spectrogram) {
    const weights = this.#weights;
    return ht.scope(() => {
      let x = ht.scope(() =>
        spectrogram
          .conv1d(...this.#affine('model.encoder.conv1'), { padding: 1 })
          .gelu()
          .conv1d(...this.#affine('model.encoder.conv2'), { padding: 1, stride: 2 })
          .gelu()
          .transpose()
          .add(weights.get('model.encoder.embed_positions.weight')),
      );
      for (let i = 0; i < this.#config.encoder_layers; i++) {
        const [input, layer] = [x, `model.encoder.layers.${i}`];
        const name = `${layer}.self_attn`;
        x = ht.scope(() =>
          this.#feedForward(
            this.#attend(input, name, (y) => this.#remember(y, name)),
            layer,
          ),
        );
        input.dispose();
      }
      return x.layerNorm(...this.#affine('model.encoder.layer_norm'));
    });
  }

  /**
   * Gives a function that reads more tokens, and scores the one after them. Its memory belongs to the current scope.
   * @param {Tensor} states What `encode` gave.
   */
  startDecoding(states) {
    const positions = this.#weights.get('model.decoder.embed_positions.weight');
    const embeddings = this.#weights.get('model.decoder.embed_tokens.weight');
    const layers = Array.from({ length: this.#config.decoder_layers }, (_, i) => {
      const layer = `model.decoder.layers.${i}`;
      const blank = () => this.#heads(ht.zeros(positions.shape));
      return {
        layer,
        heard: this.#remember(states, `${layer}.encoder_attn`),
        keys: blank(),
        values: blank(),
      };
    });
    let length = 0;
    return (/** @type {number[]} */ tokens) =>
      ht.scope(() => {
        const start = length;
        length += tokens.length;
        const extend = (/** @type {Tensor} */ cache, /** @type {Tensor} */ added) => {
          cache.narrow(2, start, tokens.length).copyFrom(added);
          return cache.narrow(2, 0, length);
        };
        /** @type {Tensor} */
        let x = positions.narrow(0, start, tokens.length).add(embeddings.take(tokens, 0));
        for (const { layer, heard, keys, values } of layers) {
          const written = (/** @type {Tensor} */ y) => {
            const added = this.#remember(y, `${layer}.self_attn`);
            return { keys: extend(keys, added.keys), values: extend(values, added.values) };
          };
          x = this.#attend(x, `${layer}.self_attn`, written, true);
          x = this.#attend(x, `${layer}.encoder_attn`, () => heard);
          x = this.#feedForward(x, layer);
        }
        return x
          .get(-1)
          .layerNorm(...this.#affine('model.decoder.layer_norm'))
          .linear(embeddings);
      });
  }

  /**
   * @param {string} name
   * @returns {[Tensor, Tensor]}
   */
  #affine(name) {
    return [this.#weights.get(`${name}.weight`), this.#weights.get(`${name}.bias`)];
  }

  /**
   * @param {Tensor} x
   * @param {string} name
   */
  #linear(x, name) {
    const bias = this.#weights.has(`${name}.bias`) ? this.#weights.get(`${name}.bias`) : null;
    return x.linear(this.#weights.get(`${name}.weight`), bias);
  }

  /** @param {Tensor} x */
  #heads(x) {
    return x.reshape([1, x.shape[0], this.#config.encoder_attention_heads, -1]).swapAxes(1, 2);
  }

  /**
   * @param {Tensor} x
   * @param {string} name
   * @returns {Memory}
   */
  #remember(x, name) {
    const project = (/** @type {string} */ part) =>
      ht.scope(() => this.#heads(this.#linear(x, `${name}.${part}`)).contiguous());
    return { keys: project('k_proj'), values: project('v_proj') };
  }

  /**
   * @param {Tensor} x
   * @param {string} name
   * @param {(normalised: Tensor) => Memory} memoryOf
   */
  #attend(x, name, memoryOf, causal = false) {
    const y = x.layerNorm(...this.#affine(`${name}_layer_norm`));
    const { keys, values } = memoryOf(y);
    const mixed = ht.attention(this.#heads(this.#linear(y, `${name}.q_proj`)), keys, values, { causal });
    return x.add(this.#linear(mixed.swapAxes(1, 2).reshape(x.shape), `${name}.out_proj`));
  }

  /**
   * @param {Tensor} x
   * @param {string} layer
   */
  #feedForward(x, layer) {
    const y = x.layerNorm(...this.#affine(`${layer}.final_layer_norm`));
    return x.add(this.#linear(this.#linear(y, `${layer}.fc1`).gelu(), `${layer}.fc2`));
  }
}
