// The decoding loop: read a prompt, then choose one token at a time.
import * as ht from 'halftensor';
import { KvCache } from './llama.js';

// A long prompt is read in parts, which bounds both the activations and the wait for a cancellation.
const PROMPT_TOKENS_PER_STEP = 128;
const SAMPLED_CANDIDATES = 40;

/**
 * @typedef {object} GenerateOptions
 * @property {number} [maxTokens]
 * @property {number} [temperature] At 0, the default, the likeliest token is always chosen.
 * @property {number} [seed] Makes sampling repeatable.
 * @property {number[]} [stopTokens] By default, the model's end-of-text tokens.
 * @property {(done: number, total: number) => void | Promise<void>} [onPrompt]
 *   Is awaited before each part of the prompt is read, and may throw to stop the work.
 */

/**
 * Yields the tokens that continue a prompt.
 * @param {import('./llama.js').Llama} model
 * @param {number[]} prompt
 * @param {GenerateOptions} [options]
 * @returns {AsyncGenerator<number>}
 */
export async function* generate(model, prompt, options = {}) {
  const { eos_token_id = [], max_position_embeddings: context } = model.config;
  const { maxTokens = 256, temperature = 0, stopTokens = [eos_token_id].flat(), onPrompt } = options;
  const { seed = Math.floor(Math.random() * 2 ** 31) } = options;
  if (prompt.length === 0 || prompt.length >= context) {
    throw new Error(`The prompt has ${prompt.length} tokens, and the model takes 1 to ${context - 1}.`);
  }
  const capacity = Math.min(prompt.length + maxTokens, context);
  const cache = new KvCache(model, capacity);
  /** @param {number[]} ids */
  const read = (ids) => ht.scope(() => choose(model.forward(ids, cache), temperature, seed + cache.length));
  try {
    let token = 0;
    while (cache.length < prompt.length) {
      await onPrompt?.(cache.length, prompt.length);
      token = read(prompt.slice(cache.length, cache.length + PROMPT_TOKENS_PER_STEP));
    }
    while (cache.length < capacity && !stopTokens.includes(token)) {
      yield token;
      if (cache.length + 1 === capacity) return;
      token = read([token]);
    }
  } finally {
    cache.dispose();
  }
}

/**
 * @param {ht.Tensor} logits
 * @param {number} temperature
 * @param {number} seed
 */
export function choose(logits, temperature, seed) {
  return ht.scope(() => {
    if (temperature === 0) return logits.argMax().item();
    const { values, indices } = logits.topK(Math.min(SAMPLED_CANDIDATES, logits.size));
    // The largest logit after adding Gumbel noise is a draw from the softmax.
    const noise = ht.rand(values.shape, { seed }).log().neg().log().neg();
    return indices.getObject(values.div(temperature).add(noise).argMax().item());
  });
}
