// From text to an encoder's tokens, by the settings of a sentence-transformers folder: prompts, case and length.
import { describe } from '../../core/checks.js';
import { TensorError } from '../../index.js';
import { listNames, quote } from '../../io/text.js';
import type { FoundModel } from '../files/layout.js';
import { findSettings, readSettings, Settings } from '../settings.js';
import type { EncoderInput, Tokenizer } from '../text/index.js';

/** Early versions named the file after the architecture. */
const NETWORK_SETTINGS = ['bert', 'roberta', 'distilbert', 'xlm-roberta'].map(
  (name) => `sentence_${name}_config.json`,
);

/** Settings that pass arguments to transformers, or change the tokens. */
const OVERRIDES = /_(kw)?args$|^(query|document)_length$|^query_expansion$|^tokenizer_name_or_path$/;

async function readNetworkSettings(op: string, { folder, modules }: FoundModel): Promise<Settings> {
  for (const name of modules ? NETWORK_SETTINGS : []) {
    const settings = await findSettings(op, folder, name);
    if (!settings) continue;
    for (const key of Object.keys(settings.values).filter((key) => OVERRIDES.test(key))) {
      if (settings.has(key) && JSON.stringify(settings.get(key)) !== '{}') throw settings.unsupported(key);
    }
    return settings;
  }
  return new Settings(op, folder.label, {});
}

export class Inputs {
  readonly maxTokens: number;
  /** How many leading values of a vector the folder asks for. */
  readonly truncation: number;
  readonly #tokenizer: Tokenizer;
  readonly #prompts: Map<string, string>;
  readonly #defaultPrompt: string;

  /** @param limit The longest input that the network takes. */
  static async read(op: string, files: FoundModel, limit: number): Promise<Inputs> {
    const network = await readNetworkSettings(op, files);
    const whole = files.modules
      ? await readSettings(op, files.root, 'config_sentence_transformers.json')
      : new Settings(op, files.label, {});
    const tokenizer = await files.tokenizer({ lowersCase: network.flag('do_lower_case', false) });
    return new Inputs(tokenizer, network, whole, limit);
  }

  private constructor(tokenizer: Tokenizer, network: Settings, whole: Settings, limit: number) {
    this.#tokenizer = tokenizer;
    this.maxTokens = Math.min(
      limit,
      network.size('max_seq_length', Math.min(tokenizer.maxTokens ?? limit, limit)),
    );
    this.truncation = whole.size('truncate_dim', Number.MAX_SAFE_INTEGER);

    const prompts = whole.section('prompts');
    // sentence-transformers always has these two.
    const names = ['query', 'document', ...Object.keys(prompts.values)];
    this.#prompts = new Map(names.map((name) => [name, prompts.text(name, '')]));
    const name = whole.text('default_prompt_name', '');
    if (name && !this.#prompts.has(name)) {
      throw whole.error('FORMAT', `has default_prompt_name ${quote(name)}, but no such prompt`);
    }
    this.#defaultPrompt = this.#prompts.get(name) ?? '';
  }

  /** The folder's prompt of that name, or else its default one. */
  prompt(op: string, name?: string): string {
    const prompt = name === undefined ? this.#defaultPrompt : this.#prompts.get(name);
    if (prompt !== undefined) return prompt;
    const known = listNames([...this.#prompts.keys()]);
    throw new TensorError(
      'ARGUMENT',
      `${op}: the model has no prompt named ${describe(name)}; it has ${known}`,
    );
  }

  encode(op: string, first: string, second?: string): EncoderInput {
    return this.#tokenizer.encodeInput(op, first, second, this.maxTokens);
  }

  /** How many tokens of an input come before the text that follows this prompt. */
  promptLength(op: string, prompt: string): number {
    const { ids } = this.encode(op, prompt);
    return ids.length - Number(ids.at(-1) === this.encode(op, '').ids.at(-1));
  }
}
