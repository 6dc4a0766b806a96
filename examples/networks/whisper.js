// Transcribes speech with Whisper. It runs in Node and in browsers.
import { Tokenizer } from '@huggingface/tokenizers';
import * as ht from 'halftensor';
import { readModelFiles } from 'halftensor/models';
import { readJson, Weights } from './checkpoint.js';
import { logMel, melFilters, mono, pauseIn, resample } from './sound.js';
import { WhisperLayers } from './whisper-layers.js';

/** @typedef {import('halftensor').Tensor} Tensor */

/**
 * The parts of generation_config.json that are followed. A model of English alone has no languages or tasks.
 * @typedef {object} Rules
 * @property {number} decoder_start_token_id
 * @property {number} no_timestamps_token_id
 * @property {number} eos_token_id
 * @property {number} max_length
 * @property {number[]} suppress_tokens
 * @property {number[]} begin_suppress_tokens
 * @property {Record<string, number>} [lang_to_id]
 * @property {{ transcribe: number }} [task_to_id]
 */

/** Given silence, Whisper makes words up. This is 60 dB below the loudest sample that a file can hold. */
const SILENCE = 1e-3;

/**
 * Matrices take the type that was asked for. Convolutions cannot be quantised, and the rest is small.
 * @param {import('halftensor/models').WeightType} type
 * @param {string} name
 * @param {number} rank
 * @returns {import('halftensor').Quantizing<import('halftensor').ReadOptions>}
 */
function storageOf(type, name, rank) {
  if (rank < 2 || name.includes('embed_positions')) return { dtype: 'float32', quantize: undefined };
  if (type.startsWith('q'))
    return { dtype: 'float16', quantize: /** @type {import('halftensor').QuantizeFormat} */ (type) };
  return { dtype: /** @type {import('halftensor').FloatDType} */ (type), quantize: undefined };
}

export class Whisper {
  #weights;
  #layers;
  #hearing;
  #rules;
  #tokenizer;

  /**
   * @param {import('halftensor/models').ModelSource} source
   * @param {import('halftensor/models').ModelOptions} [options]
   */
  static load(source, { weights: type = 'float16', ...options } = {}) {
    return readModelFiles(
      source,
      async (files) => {
        const config = await readJson(files, 'config.json');
        if (config.model_type !== 'whisper')
          throw new Error('The model is not a Whisper, such as openai/whisper-tiny.');
        const hearing = await readJson(files, 'preprocessor_config.json');
        const rules = await readJson(files, 'generation_config.json');
        const tokenizer = new Tokenizer(await readJson(files, 'tokenizer.json'), {});
        const weights = await Weights.read(files, (name, rank) => storageOf(type, name, rank));
        return new Whisper(weights, new WhisperLayers(weights, config), hearing, rules, tokenizer);
      },
      options,
    );
  }

  /**
   * @param {Weights} weights
   * @param {WhisperLayers} layers
   * @param {import('./sound.js').Hearing} hearing
   * @param {Rules} rules
   * @param {Tokenizer} tokenizer
   */
  constructor(weights, layers, hearing, rules, tokenizer) {
    this.#weights = weights;
    this.#layers = layers;
    this.#hearing = hearing;
    this.#rules = rules;
    this.#tokenizer = tokenizer;
    this.numBytes = weights.numBytes;
    /** Codes such as `en`. */
    this.languages = Object.keys(rules.lang_to_id ?? { '<|en|>': 0 }).map((token) => token.slice(2, -2));
  }

  /**
   * Yields the text of each piece of a recording, with its times in seconds. Pieces are as long as the model takes,
   * and end at a pause. Unless it is given, the language is found in the first.
   * @param {Float32Array[]} channels Samples from -1 to 1, as an `AudioBuffer` has them.
   * @param {number} rate Samples a second.
   * @param {{ language?: string }} [options]
   */
  *transcribe(channels, rate, { language } = {}) {
    if (language !== undefined && !this.languages.includes(language))
      throw new Error(`The model has no language ${language}. It has ${this.languages.join(', ')}.`);
    const longest = this.#hearing.chunk_length * rate;
    const total = channels[0].length;
    for (let start = 0, end = 0; start < total; start = end) {
      const heard = ht.scope(() => {
        const rest = mono(channels, start, start + longest);
        end = start + longest < total ? start + pauseIn(rest, rate) : total;
        const samples = rest.narrow(0, 0, end - start);
        if (samples.abs().max().less(SILENCE).item()) return undefined;
        return this.#decode(this.#layers.encode(this.spectrogram(samples, rate)), language);
      });
      if (!heard) continue;
      language = heard.language;
      const text =
        heard.tokens.length > 0
          ? this.#tokenizer.decode(heard.tokens, {
              skip_special_tokens: true,
              clean_up_tokenization_spaces: false,
            })
          : '';
      yield { start: start / rate, end: end / rate, ...heard, text: text.trim() };
    }
  }

  /**
   * What the network reads of one piece.
   * @param {Tensor} samples
   * @param {number} rate
   */
  spectrogram(samples, rate) {
    const hearing = this.#hearing;
    return ht.scope(() =>
      logMel(resample(samples, rate, hearing.sampling_rate), melFilters(hearing), hearing),
    );
  }

  dispose() {
    this.#weights.dispose();
  }

  /**
   * Takes the likeliest token each time.
   * @param {Tensor} states
   * @param {string | undefined} language
   */
  #decode(states, language) {
    const rules = this.#rules;
    const read = this.#layers.startDecoding(states);
    const opening = read([rules.decoder_start_token_id]);
    let unread = [rules.no_timestamps_token_id];
    if (rules.lang_to_id && rules.task_to_id) {
      language ??= this.languages[opening.take(Object.values(rules.lang_to_id), 0).argMax().item()];
      unread.unshift(rules.lang_to_id[`<|${language}|>`], rules.task_to_id.transcribe);
    }
    const never = ht.tensor(-Infinity);
    /** @type {number[]} */
    const tokens = [];
    for (const room = rules.max_length - 1 - unread.length; tokens.length < room; tokens.push(unread[0])) {
      const banned = [...rules.suppress_tokens, ...(tokens.length === 0 ? rules.begin_suppress_tokens : [])];
      unread = [ht.scope(() => read(unread).put(banned, never).argMax().item())];
      if (unread[0] === rules.eos_token_id) break;
    }
    return { language: language ?? 'en', tokens };
  }
}
