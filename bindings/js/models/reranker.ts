import { refuseSurplus } from '../core/arity.js';
import { checkCount, checkList } from '../core/checks.js';
import { stack, type Tensor, type TransferOptions } from '../index.js';
import { Call } from './call.js';
import { Encoder } from './encoder/encoder.js';
import { readEncoderConfig, tokenLimit } from './encoder/families.js';
import { Inputs } from './encoder/inputs.js';
import { unsupportedModule } from './files/layout.js';
import { refuseOtherKinds } from './kinds.js';
import type { Transform } from './layers.js';
import { checkText, LoadedModel, type Loading, loadModel, type Model, type ModelOptions } from './model.js';
import type { ModelSource } from './sources/index.js';

/** Options of `rank`. Its progress counts texts. */
export interface RankOptions extends TransferOptions {
  /** How many of the best to give; all by default. */
  topK?: number;
}

/** A text's place in the list that was ranked, and how well it answers the query. */
export interface RankedText {
  index: number;
  /** The model's logit: any real number, and higher is better. */
  score: number;
}

/** Scores texts against a query by reading the two together, which is slower and better than comparing vectors. */
export interface Reranker extends Model {
  /** The most tokens of a query and a text together. The longer of the two is cut to fit. */
  readonly maxTokens: number;
  /** The texts, best first. Ties go to the lower index. */
  rank(query: string, texts: readonly string[], options?: RankOptions): Promise<RankedText[]>;
  /** The tokens of a text, special ones included, cut to `maxTokens`. */
  tokenize(text: string): number[];
}

class LoadedReranker extends LoadedModel implements Reranker {
  readonly maxTokens: number;
  readonly #encoder: Encoder;
  readonly #inputs: Inputs;
  readonly #classifier: Transform;

  constructor(loading: Loading, encoder: Encoder, inputs: Inputs, classifier: Transform) {
    super(loading);
    this.maxTokens = inputs.maxTokens;
    this.#encoder = encoder;
    this.#inputs = inputs;
    this.#classifier = classifier;
  }

  tokenize(text: string): number[] {
    const op = 'tokenize';
    this.enter(op, arguments, 1);
    return this.#inputs.encode(op, checkText(op, 'the text', text)).ids;
  }

  async rank(query: string, texts: readonly string[], options?: RankOptions): Promise<RankedText[]> {
    const op = 'rank';
    this.enter(op, arguments, 3);
    const call = new Call(op, options, ['topK']);
    const first = this.#inputs.prompt(op) + checkText(op, 'the query', query);
    const list = checkList(op, 'the texts', texts, (text) => checkText(op, 'each text', text));
    const { topK = list.length } = options ?? {};
    checkCount(op, 'topK', topK);

    const ranked: RankedText[] = [];
    const score = (states: Tensor[]) => {
      const scores = this.#classifier(stack(states.map((tokens) => tokens.get(0))));
      states.forEach((_, row) => ranked.push({ index: ranked.length, score: scores.getFloat(row, 0) }));
    };
    await this.#encoder.read(
      call,
      list.length,
      (index) => this.#inputs.encode(op, first, list[index]),
      score,
    );
    return ranked.sort((a, b) => b.score - a.score).slice(0, topK);
  }
}

/** Loads a cross-encoder: an encoder of transformers whose head gives one score for a pair of texts. */
export async function loadReranker(source: ModelSource, options?: ModelOptions): Promise<Reranker> {
  const op = 'loadReranker';
  refuseSurplus(op, arguments, 2);
  return loadModel(op, source, options, [], async (loading) => {
    const { files } = loading;
    refuseOtherKinds(op, files);
    if (files.isLlamaCpp)
      throw files.config.error('ARGUMENT', "is llama.cpp's file; a reranker needs its folder");
    if (files.modules?.length) throw unsupportedModule(op, files.label, files.modules[0]);
    const config = readEncoderConfig(files);
    const labels =
      Object.keys(files.config.section('id2label').values).length || files.config.size('num_labels', 2);
    if (labels !== 1)
      throw files.config.error('ARGUMENT', `has ${labels} labels, and a reranker gives one score`);
    const inputs = await Inputs.read(op, files, tokenLimit(config));
    const checkpoint = loading.checkpoint(await files.weights());
    const encoder = new Encoder(config, checkpoint);
    const classifier = encoder.classifier(checkpoint);
    await loading.readWeights();
    return new LoadedReranker(loading, encoder, inputs, classifier);
  });
}
