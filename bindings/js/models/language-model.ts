import { refuseSurplus } from '../core/arity.js';
import { checkChoice, checkInteger, checkList, describe, isOptions, refuse } from '../core/checks.js';
import { type Tensor, TensorError, type TransferOptions } from '../index.js';
import { Call } from './call.js';
import { type CacheDType, Caches } from './decoder/cache.js';
import { readDecoderConfig } from './decoder/config.js';
import { Decoder } from './decoder/decoder.js';
import { sampler, SAMPLING_OPTIONS, type SamplingOptions } from './decoder/sampler.js';
import { StopTexts } from './decoder/stop-texts.js';
import type { FoundModel } from './files/layout.js';
import { refuseOtherKinds } from './kinds.js';
import { checkText, LoadedModel, type Loading, loadModel, type Model, type ModelOptions } from './model.js';
import { readSettings } from './settings.js';
import type { ModelSource } from './sources/index.js';
import type { ChatMessage, Tokenizer } from './text/index.js';

/** Options of `loadLanguageModel`. */
export interface LanguageModelOptions extends ModelOptions {
  /** The most tokens of a prompt and its reply together. The default, and the limit, is the model's own. */
  contextLength?: number;
  /** What the keys and values of past tokens are kept in. The default is `float32`; the others take half. */
  cacheDType?: CacheDType;
}

/** Options of `generate`. Its progress counts the tokens of the prompt. */
export interface GenerateOptions extends SamplingOptions, TransferOptions {
  /** The longest reply. By default it may fill the context. */
  maxTokens?: number;
  /** Texts that end the reply, and are left out of it. */
  stop?: string | readonly string[];
  /** More values for the chat template, such as `{ enable_thinking: false }` for Qwen3. */
  templateVariables?: Readonly<Record<string, unknown>>;
}

/** One token of a reply. */
export interface GeneratedToken {
  /** What it adds to the reply. That is empty for a special token, and while a character or a stop text may go on. */
  text: string;
  token: number;
  /** Only on the last: `'stop'` for a stop token or text, `'length'` for `maxTokens` or a full context. */
  finishReason?: 'stop' | 'length';
}

/** Continues texts, and answers in chats. */
export interface LanguageModel extends Model {
  /** The most tokens of a prompt and its reply together. */
  readonly contextLength: number;
  /**
   * Continues a text, or writes the assistant's next turn of a chat. A prefix shared with the last call is not read
   * again. Leaving the loop ends the work.
   */
  generate(
    input: string | readonly ChatMessage[],
    options?: GenerateOptions,
  ): AsyncGenerator<GeneratedToken, void, void>;
  /** The tokens that `generate` reads for this input, special ones included. */
  tokenize(input: string | readonly ChatMessage[]): number[];
  /** For each of these tokens, the score of every token that could follow it, as `[ids, vocabulary]`. */
  logits(ids: readonly number[] | Int32Array | Uint32Array): Tensor<'float32'>;
}

function checkMessage(op: string, message: unknown): ChatMessage {
  if (!isOptions(message)) refuse(op, 'each message', 'an object with a role and a content', message);
  const { role, content } = message as ChatMessage;
  return {
    ...message,
    role: checkText(op, "a message's role", role),
    content: checkText(op, "a message's content", content),
  };
}

function checkPositive(op: string, name: string, value: unknown): number {
  return checkInteger(op, name, value) > 0 ? (value as number) : refuse(op, name, '1 or more', value);
}

class LoadedLanguageModel extends LoadedModel implements LanguageModel {
  readonly contextLength: number;
  readonly #decoder: Decoder;
  readonly #tokenizer: Tokenizer;
  readonly #stopTokens: ReadonlySet<number>;
  readonly #caches: Caches;

  constructor(
    loading: Loading,
    decoder: Decoder,
    tokenizer: Tokenizer,
    stopTokens: readonly number[],
    caches: Caches,
  ) {
    super(loading);
    this.contextLength = caches.maxTokens;
    this.#decoder = decoder;
    this.#tokenizer = tokenizer;
    this.#stopTokens = new Set([...stopTokens, ...tokenizer.stopTokens]);
    this.#caches = caches;
  }

  tokenize(input: string | readonly ChatMessage[]): number[] {
    this.enter('tokenize', arguments, 1);
    return this.#tokensOf('tokenize', input, {});
  }

  logits(ids: readonly number[] | Int32Array | Uint32Array): Tensor<'float32'> {
    const op = 'logits';
    this.enter(op, arguments, 1);
    const size = this.#decoder.vocabularySize;
    const tokens = checkList(op, 'the ids', ArrayBuffer.isView(ids) ? Array.from(ids) : ids, (id) => {
      const token = checkInteger(op, 'each id', id);
      return token >= 0 && token < size ? token : refuse(op, 'each id', `from 0 to ${size - 1}`, id);
    });
    if (tokens.length > this.contextLength) {
      throw new TensorError(
        'ARGUMENT',
        `${op}: ${tokens.length} ids do not fit the context of ${this.contextLength} tokens`,
      );
    }
    return this.#decoder.logits(tokens, this.#caches.dtype);
  }

  async *generate(
    input: string | readonly ChatMessage[],
    options?: GenerateOptions,
  ): AsyncGenerator<GeneratedToken, void, void> {
    const op = 'generate';
    this.enter(op, arguments, 2);
    const call = new Call(op, options, ['maxTokens', ...SAMPLING_OPTIONS, 'stop', 'templateVariables']);
    const { maxTokens = this.contextLength, stop, templateVariables = {} } = options ?? {};
    const choose = sampler(op, options ?? {});
    const stopTexts = new StopTexts(op, stop);
    checkPositive(op, 'maxTokens', maxTokens);
    if (!isOptions(templateVariables)) refuse(op, 'templateVariables', 'an object', templateVariables);
    const prompt = this.#tokensOf(op, input, templateVariables, this.contextLength);
    if (prompt.length === 0)
      throw new TensorError('ARGUMENT', `${op}: the prompt has no tokens to continue from`);
    if (prompt.length >= this.contextLength) {
      const text = `the prompt is too long: it leaves no room for a reply in the context of ${this.contextLength} tokens`;
      throw new TensorError('ARGUMENT', `${op}: ${text}`);
    }

    const stream = this.#tokenizer.stream(prompt);
    const { cache, giveBack } = this.#caches.borrow();
    let last: GeneratedToken;
    try {
      cache.keepPrefixOf(prompt);
      const report = () => call.report(cache.tokens.length, prompt.length);
      let token = await call.run(
        this.#decoder.next(prompt.slice(cache.tokens.length), cache, choose, report),
      );
      report();
      for (let count = 1; ; count++) {
        const isStop = this.#stopTokens.has(token);
        const isLast = isStop || count === maxTokens || prompt.length + count === this.contextLength;
        const text = stopTexts.pass(
          (isStop ? '' : stream.push(token)) + (isLast ? stream.end() : ''),
          isLast,
        );
        if (isLast || stopTexts.isFound) {
          last = { text, token, finishReason: isStop || stopTexts.isFound ? 'stop' : 'length' };
          break;
        }
        yield { text, token };
        this.enter(op, arguments, 2);
        token = await call.run(this.#decoder.next([token], cache, choose));
      }
    } finally {
      giveBack();
    }
    // After the cache is back, since a caller who has seen the last token may never ask for another.
    yield last;
  }

  override dispose(): void {
    super.dispose();
    this.#caches.dispose();
  }

  /** The list may be cut anywhere past `limit`. */
  #tokensOf(op: string, input: unknown, variables: object, limit?: number): number[] {
    if (typeof input === 'string') return this.#tokenizer.encode(op, input, limit);
    if (!Array.isArray(input) || input.length === 0) {
      refuse(op, 'the input', 'a string, or a list of one or more { role, content }', input);
    }
    const messages = checkList(op, 'the messages', input, (message) => checkMessage(op, message));
    return this.#tokenizer.encodeChat(op, messages, variables, limit);
  }
}

/** As in transformers, those of generation_config.json replace those of config.json. */
async function readStopTokens(op: string, { isLlamaCpp, folder, config }: FoundModel): Promise<number[]> {
  if (isLlamaCpp) return [];
  const generation = await readSettings(op, folder, 'generation_config.json');
  const key = 'eos_token_id';
  const settings = generation.has(key) ? generation : config;
  const tokens = [settings.get(key) ?? []].flat();
  if (tokens.every(Number.isInteger)) return tokens as number[];
  throw settings.error(
    'FORMAT',
    `has ${key} ${describe(settings.get(key))}, which must be a token's number or a list of them`,
  );
}

/** Loads a Llama, Qwen2 or Qwen3, from a folder of transformers or a GGUF of llama.cpp. */
export async function loadLanguageModel(
  source: ModelSource,
  options?: LanguageModelOptions,
): Promise<LanguageModel> {
  const op = 'loadLanguageModel';
  refuseSurplus(op, arguments, 2);
  const { contextLength, cacheDType = 'float32' } = options ?? {};
  if (contextLength !== undefined) checkPositive(op, 'contextLength', contextLength);
  checkChoice(op, 'cacheDType', cacheDType, ['float32', 'float16', 'bfloat16']);
  return loadModel(op, source, options, ['contextLength', 'cacheDType'], async (loading) => {
    const { files } = loading;
    refuseOtherKinds(op, files);
    const config = readDecoderConfig(files);
    const length = contextLength ?? config.contextLength;
    if (length > config.contextLength) {
      refuse(op, 'contextLength', `at most the model's ${config.contextLength}`, length);
    }
    const [tokenizer, stopTokens] = await Promise.all([files.tokenizer(), readStopTokens(op, files)]);
    const decoder = await Decoder.load(config, loading);
    return new LoadedLanguageModel(loading, decoder, tokenizer, stopTokens, new Caches(cacheDType, length));
  });
}
