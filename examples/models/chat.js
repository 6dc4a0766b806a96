// Text in, text out: a language model with its tokenizer and its chat template.
import { Template } from '@huggingface/jinja';
import { readFile, readTokenizer } from './checkpoint.js';
import { generate } from './generate.js';
import { Llama } from './llama.js';

export const DEFAULT_CHAT_MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';

/**
 * @typedef {object} ReplyPiece
 * @property {string} text What this token adds; empty while a character is incomplete.
 * @property {number} tokens How many tokens the reply has so far.
 * @property {number} tokensPerSecond Counted from the first token, so without reading the prompt.
 */

export class Chat {
  #tokenizer;
  #format;

  /**
   * @param {import('./checkpoint.js').ModelFolder} folder
   * @param {import('./checkpoint.js').LoadOptions} [options]
   */
  static async load(folder, options) {
    const { tokenizer, settings } = await readTokenizer(folder);
    const template = new Template(
      settings.chat_template ?? (await (await readFile(folder, 'chat_template.jinja')).text()),
    );
    /** @param {string} content */
    const format = (content) =>
      template.render({ ...settings, messages: [{ role: 'user', content }], add_generation_prompt: true });
    return new Chat(await Llama.load(folder, options), tokenizer, format);
  }

  /**
   * @param {Llama} model
   * @param {import('@huggingface/tokenizers').Tokenizer} tokenizer
   * @param {(message: string) => string} format Wraps a user's message as the model was trained to see it.
   */
  constructor(model, tokenizer, format) {
    this.model = model;
    this.#tokenizer = tokenizer;
    this.#format = format;
  }

  /**
   * @param {string} message
   * @returns {number[]}
   */
  tokenize(message) {
    return this.#tokenizer.encode(this.#format(message), { add_special_tokens: false }).ids;
  }

  /**
   * Streams the answer to a message.
   * @param {string} message
   * @param {import('./generate.js').GenerateOptions} [options]
   * @returns {AsyncGenerator<ReplyPiece>}
   */
  async *reply(message, options) {
    const ids = [];
    let [text, shown, start, tokensPerSecond] = ['', 0, 0, 0];
    for await (const id of generate(this.model, this.tokenize(message), options)) {
      if (ids.length === 0) start = performance.now();
      else tokensPerSecond = (1000 * ids.length) / (performance.now() - start);
      ids.push(id);
      // A token's text depends on its neighbours, and one character can span several tokens.
      text = this.#tokenizer.decode(ids, { skip_special_tokens: true, clean_up_tokenization_spaces: false });
      const complete = text.replace(/\uFFFD+$/, '');
      yield { text: complete.slice(shown), tokens: ids.length, tokensPerSecond };
      shown = complete.length;
    }
    if (shown < text.length) yield { text: text.slice(shown), tokens: ids.length, tokensPerSecond };
  }

  dispose() {
    this.model.dispose();
  }
}
