// The decoder of Llama (Touvron et al., 2023) and Qwen. Weights stay narrow; activations are float32.
import { attention, concat, scope, type Tensor, zeros } from '../../index.js';
import { runAtOnce, type Steps, throughLayers } from '../call.js';
import type { Checkpoint, Matrix, Slot } from '../files/checkpoint.js';
import { dense, joinHeads, lookUp, rmsNorm, splitHeads, type Transform } from '../layers.js';
import type { Loading } from '../model.js';
import { Cache, type CacheDType } from './cache.js';
import type { DecoderConfig, LayerPart, Projection } from './config.js';
import { frequenciesOf } from './rotation.js';
import type { Sampler } from './sampler.js';

type Layer = Readonly<Record<LayerPart, Transform>>;

/** A long input is read in parts of this many tokens, which bounds the activations and the length of a step. */
const TOKENS_PER_READING = 128;

const DIVISORS = 'rope_freqs.weight';

function layerOf(config: DecoderConfig, checkpoint: Checkpoint, prefix: string): Layer {
  const { names, width, innerWidth, headSize, eps } = config;
  const [queries, keys] = [config.heads * headSize, config.keyHeads * headSize];
  const project = (part: Projection, outputs: number, inputs: number) => {
    const name = prefix + names[part];
    const bias = config.biased?.includes(part) ?? checkpoint.has(`${name}.bias`);
    return dense(checkpoint, name, [outputs, inputs], { bias });
  };
  const headNorm = (name: string): Transform =>
    config.hasHeadNorms ? rmsNorm(checkpoint, prefix + name, headSize, eps) : (x) => x;
  return {
    attentionNorm: rmsNorm(checkpoint, prefix + names.attentionNorm, width, eps),
    query: project('query', queries, width),
    key: project('key', keys, width),
    value: project('value', keys, width),
    queryNorm: headNorm(names.queryNorm),
    keyNorm: headNorm(names.keyNorm),
    merge: project('merge', width, queries),
    feedNorm: rmsNorm(checkpoint, prefix + names.feedNorm, width, eps),
    gate: project('gate', innerWidth, width),
    up: project('up', innerWidth, width),
    down: project('down', width, innerWidth),
  };
}

interface Parts {
  readonly words: Slot<Matrix>;
  readonly layers: readonly Layer[];
  readonly lastNorm: Transform;
  readonly output: Slot<Matrix>;
  readonly frequencies: Tensor;
}

export class Decoder {
  readonly #config: DecoderConfig;
  readonly #parts: Parts;

  static async load(config: DecoderConfig, loading: Loading): Promise<Decoder> {
    const { names, width, isTied } = config;
    const checkpoint = loading.checkpoint(await loading.files.weights());
    const prefix = checkpoint.has(`${names.lastNorm}.weight`) ? '' : names.prefix;
    let [wordsName, outputName] = [`${prefix}${names.words}.weight`, `${names.output}.weight`];
    // A tied table may be stored under either name, or under both. If the two differ, transformers uses both.
    if (isTied && !checkpoint.has(wordsName) && checkpoint.has(outputName)) wordsName = outputName;
    else if (isTied && !checkpoint.has(outputName)) outputName = wordsName;
    else if (isTied && (await checkpoint.areEqual(wordsName, outputName, loading.options.signal)))
      outputName = wordsName;

    const shape = [checkpoint.rowsOf(wordsName), width] as const;
    const words = checkpoint.matrix(wordsName, shape);
    const output = outputName === wordsName ? words : checkpoint.matrix(outputName, shape);
    const layers = [];
    for (let index = 0; index < config.layers; index++) {
      layers.push(layerOf(config, checkpoint, `${prefix}${names.layers}.${index}.`));
    }
    const lastNorm = rmsNorm(checkpoint, prefix + names.lastNorm, width, config.eps);
    const divisors = checkpoint.has(DIVISORS)
      ? checkpoint.floats(DIVISORS, [config.headSize / 2])
      : undefined;
    // The twin of a tied table, and a buffer that old versions of transformers saved.
    checkpoint.refuseUnused(/^(lm_head|output)\.weight$|\.rotary_emb\.inv_freq$/);

    await loading.readWeights();
    const frequencies = scope(() => frequenciesOf(config.rotation, divisors?.value));
    loading.tensors.push(frequencies);
    return new Decoder(config, { words, layers, lastNorm, output, frequencies });
  }

  private constructor(config: DecoderConfig, parts: Parts) {
    this.#config = config;
    this.#parts = parts;
  }

  get vocabularySize(): number {
    return this.#parts.words.value.shape[0];
  }

  /** Reads the tokens that follow those in the cache, and gives the one that `choose` picks to follow them. */
  *next(ids: readonly number[], cache: Cache, choose: Sampler, beforePart?: () => void): Steps<number> {
    for (let start = 0; ; start += TOKENS_PER_READING) {
      const end = start + TOKENS_PER_READING;
      beforePart?.();
      using states = yield* this.#read(ids.slice(start, end), cache);
      if (end >= ids.length) return scope(() => choose(this.#scores(states.get(-1)), cache.tokens));
    }
  }

  /** `[ids, vocabulary]`, for a text that begins with these tokens. */
  logits(ids: readonly number[], cacheDType: CacheDType): Tensor<'float32'> {
    if (ids.length === 0) return zeros([0, this.vocabularySize]);
    const cache = new Cache(cacheDType, ids.length);
    try {
      return scope(() => {
        const states = [];
        for (let start = 0; start < ids.length; start += TOKENS_PER_READING) {
          states.push(runAtOnce(this.#read(ids.slice(start, start + TOKENS_PER_READING), cache)));
        }
        return this.#scores(concat(states)) as Tensor<'float32'>;
      });
    } finally {
      cache.dispose();
    }
  }

  /** Adds the tokens to the cache, and gives their states, `[ids, width]`. */
  *#read(ids: readonly number[], cache: Cache): Steps<Tensor> {
    const { words, layers } = this.#parts;
    const states = yield* throughLayers(
      () => lookUp(words, ids),
      layers,
      (x, layer, index) => {
        const attended = x.add(this.#selfAttention(layer, layer.attentionNorm(x), ids.length, cache, index));
        const normed = layer.feedNorm(attended);
        return attended.add(layer.down(this.#config.activation(layer.gate(normed)).mul(layer.up(normed))));
      },
    );
    cache.tokens.push(...ids);
    return states;
  }

  /** From a token's state, the score of each token that could follow. */
  #scores(states: Tensor): Tensor {
    return this.#parts.lastNorm(states).linear(this.#parts.output.value);
  }

  #selfAttention(layer: Layer, x: Tensor, tokens: number, cache: Cache, index: number): Tensor {
    const { headSize, isInterleaved, rotation } = this.#config;
    const turn = {
      offset: cache.tokens.length,
      frequencies: this.#parts.frequencies,
      interleaved: isInterleaved,
    };
    const queries = layer.queryNorm(splitHeads(layer.query(x), tokens, headSize)).rope(turn);
    const fresh = layer.keyNorm(splitHeads(layer.key(x), tokens, headSize)).rope(turn);
    const [keys, values] = cache.extend(index, tokens, fresh, splitHeads(layer.value(x), tokens, headSize));
    const scale = (rotation.gain ?? 1) ** 2 / Math.sqrt(headSize);
    const context = attention(queries, keys, values, { causal: true, scale });
    return layer.merge(joinHeads(context, tokens));
  }
}
