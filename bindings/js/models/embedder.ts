import { refuseSurplus } from '../core/arity.js';
import { checkBoolean, checkInteger, checkList, refuse } from '../core/checks.js';
import { concat, stack, type Tensor, TensorError, type TransferOptions, zeros } from '../index.js';
import { Call } from './call.js';
import { Encoder } from './encoder/encoder.js';
import { readEncoderConfig, tokenLimit } from './encoder/families.js';
import { Inputs } from './encoder/inputs.js';
import { type Modules, readModules } from './encoder/modules.js';
import { refuseOtherKinds } from './kinds.js';
import { checkText, LoadedModel, type Loading, loadModel, type Model, type ModelOptions } from './model.js';
import type { ModelSource } from './sources/index.js';

/** Options of `embed`. Its progress counts texts. */
export interface EmbedOptions extends TransferOptions {
  /** Put before each text, such as `'query: '`. The default is the folder's default prompt, if it has one. */
  prompt?: string;
  /** The name of one of the folder's prompts, in place of `prompt`. */
  promptName?: string;
  /** Keeps only this many leading values, for a model that was trained to allow it. */
  dimensions?: number;
  /** Scales each vector to length 1, last of all. A folder's own Normalize module runs either way. */
  normalize?: boolean;
}

/** Turns texts into vectors that are near when their meanings are. */
export interface Embedder extends Model {
  /** The length of a vector. */
  readonly dimensions: number;
  /** The most tokens of a text that count. The rest is cut off. */
  readonly maxTokens: number;
  /** `[dimensions]` for a text, or `[n, dimensions]` for a list. The result joins no scope. */
  embed(texts: string | readonly string[], options?: EmbedOptions): Promise<Tensor<'float32'>>;
  /** The tokens of a text without a prompt, special ones included, cut to `maxTokens`. */
  tokenize(text: string): number[];
}

class LoadedEmbedder extends LoadedModel implements Embedder {
  readonly dimensions: number;
  readonly maxTokens: number;
  readonly #encoder: Encoder;
  readonly #inputs: Inputs;
  readonly #modules: Modules;
  readonly #normalizes: boolean;

  constructor(loading: Loading, encoder: Encoder, inputs: Inputs, modules: Modules) {
    super(loading);
    this.dimensions = Math.min(modules.dimensions, inputs.truncation);
    this.maxTokens = inputs.maxTokens;
    this.#encoder = encoder;
    this.#inputs = inputs;
    this.#modules = modules;
    // A GGUF does not say, and llama.cpp normalises.
    this.#normalizes = loading.files.isLlamaCpp;
  }

  tokenize(text: string): number[] {
    const op = 'tokenize';
    this.enter(op, arguments, 1);
    return this.#inputs.encode(op, checkText(op, 'the text', text)).ids;
  }

  async embed(texts: string | readonly string[], options?: EmbedOptions): Promise<Tensor<'float32'>> {
    const op = 'embed';
    this.enter(op, arguments, 2);
    const call = new Call(op, options, ['prompt', 'promptName', 'dimensions', 'normalize']);
    const { dimensions = this.dimensions, normalize = this.#normalizes } = options ?? {};
    const isOne = typeof texts === 'string';
    if (!isOne && !Array.isArray(texts)) refuse(op, 'the texts', 'a string or an array of strings', texts);
    const list = checkList(op, 'the texts', isOne ? [texts] : texts, (text) =>
      checkText(op, 'each text', text),
    );
    if (checkInteger(op, 'dimensions', dimensions) < 1 || dimensions > this.#modules.dimensions) {
      refuse(op, 'dimensions', `from 1 to ${this.#modules.dimensions}`, dimensions);
    }
    checkBoolean(op, 'normalize', normalize);
    const prompt = this.#promptOf(op, options);
    const skipped =
      prompt && !this.#modules.pooling.includesPrompt ? this.#inputs.promptLength(op, prompt) : 0;

    const result = zeros(isOne ? [dimensions] : [list.length, dimensions]).keep();
    const store = (states: Tensor[], first: number) => {
      const vectors = this.#vectorsOf(states, skipped).narrow(1, 0, dimensions);
      const rows = result.reshape([list.length, dimensions]).narrow(0, first, states.length);
      rows.copyFrom(normalize ? vectors.normalize() : vectors);
    };
    try {
      await this.#encoder.read(
        call,
        list.length,
        (index) => this.#inputs.encode(op, prompt + list[index]),
        store,
      );
      return result;
    } catch (error) {
      result.dispose();
      throw error;
    }
  }

  #promptOf(op: string, { prompt, promptName }: EmbedOptions = {}): string {
    if (prompt === undefined) return this.#inputs.prompt(op, promptName);
    if (promptName === undefined) return checkText(op, 'prompt', prompt);
    throw new TensorError('ARGUMENT', `${op}: give prompt or promptName, not both`);
  }

  #vectorsOf(texts: readonly Tensor[], skipped: number): Tensor {
    const { pooling, transforms } = this.#modules;
    const pooled = texts.map((all) => {
      const states = skipped ? all.slice(`${skipped}:`) : all;
      const [tokens, width] = states.shape;
      return concat(pooling.modes.map((pool) => (tokens > 0 ? pool(states, skipped) : zeros([width]))));
    });
    return transforms.reduce((x, transform) => transform(x), stack(pooled) as Tensor);
  }
}

/** Loads a sentence-transformers model, a plain encoder of transformers, or llama.cpp's GGUF of a BERT. */
export async function loadEmbedder(source: ModelSource, options?: ModelOptions): Promise<Embedder> {
  const op = 'loadEmbedder';
  refuseSurplus(op, arguments, 2);
  return loadModel(op, source, options, [], async (loading) => {
    const { files } = loading;
    refuseOtherKinds(op, files);
    const config = readEncoderConfig(files);
    const modules = await readModules(loading, config.width);
    const inputs = await Inputs.read(op, files, tokenLimit(config));
    const encoder = new Encoder(config, loading.checkpoint(await files.weights()));
    await loading.readWeights();
    return new LoadedEmbedder(loading, encoder, inputs, modules);
  });
}
