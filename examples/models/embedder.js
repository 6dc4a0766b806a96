// Sentence embeddings as in Sentence-BERT (Reimers and Gurevych, 2019): encode, pool, scale to unit length.
import * as ht from 'halftensor';
import { Bert } from './bert.js';
import { readJson, readTokenizer } from './checkpoint.js';

export const DEFAULT_EMBEDDING_MODEL = 'sentence-transformers/all-MiniLM-L6-v2';

// Enough rows for the matrix products to run at full speed, and few enough to answer a cancellation soon.
const TOKENS_PER_BATCH = 512;

/** @typedef {import('@huggingface/tokenizers').Tokenizer} Tokenizer */

export class Embedder {
  #tokenizer;
  #maxTokens;

  /**
   * @param {import('./checkpoint.js').ModelFolder} folder
   * @param {import('./bert.js').BertOptions} [options]
   */
  static async load(folder, options) {
    const { tokenizer, settings } = await readTokenizer(folder);
    /** @type {{ pooling_mode?: string, pooling_mode_mean_tokens?: boolean }} */
    const pooling = await readJson(folder, '1_Pooling/config.json', {});
    if (pooling.pooling_mode_mean_tokens === false || (pooling.pooling_mode ?? 'mean') !== 'mean') {
      throw new Error(`${folder.name} does not use mean pooling, the only kind that this example runs.`);
    }
    /** @type {{ max_seq_length?: number }} */
    const { max_seq_length } = await readJson(folder, 'sentence_bert_config.json', {});
    const bert = await Bert.load(folder, options);
    return new Embedder(bert, tokenizer, max_seq_length ?? settings.model_max_length ?? Infinity);
  }

  /**
   * @param {Bert} bert
   * @param {Tokenizer} tokenizer
   * @param {number} maxTokens
   */
  constructor(bert, tokenizer, maxTokens) {
    this.bert = bert;
    this.#tokenizer = tokenizer;
    this.#maxTokens = Math.min(maxTokens, bert.config.max_position_embeddings);
  }

  /**
   * A text's tokens. One that is too long for the model is cut short, and keeps its closing token.
   * @param {string} text
   * @returns {number[]}
   */
  tokenize(text) {
    const { ids } = this.#tokenizer.encode(text);
    return ids.length > this.#maxTokens ? [...ids.slice(0, this.#maxTokens - 1), ...ids.slice(-1)] : ids;
  }

  /**
   * Embeds one batch, padded to its longest row.
   * @param {number[][]} rows Each text's tokens.
   * @returns {ht.Tensor} Unit vectors, as float32 [rows, hidden].
   */
  embedTokens(rows) {
    const length = Math.max(...rows.map((row) => row.length));
    const padded = rows.map((row) => Array.from({ length }, (_, position) => row[position] ?? 0));
    return ht.scope(() => {
      const isToken = ht.arange(0, length).less(ht.tensor(rows.map((row) => [row.length])));
      const states = this.bert.forward(ht.tensor(padded, { dtype: 'int32' }), isToken);
      // The sum points the same way as the mean, and only the direction is kept.
      return states.mul(isToken.expandDims(-1)).sum(1).normalize();
    });
  }

  /**
   * Embeds any number of texts into a table for `search`.
   * @param {string[]} texts
   * @param {(done: number) => void | Promise<void>} [afterBatch] Is awaited, and may throw to stop the work.
   * @returns {Promise<ht.Tensor>} Unit vectors, as float16 [texts, hidden].
   */
  async embedAll(texts, afterBatch) {
    const table = ht.zeros([texts.length, this.bert.config.hidden_size], { dtype: 'float16' });
    try {
      let done = 0;
      for (const batch of this.#batches(texts)) {
        ht.scope(() => {
          const vectors = this.embedTokens(batch.map(({ ids }) => ids));
          batch.forEach(({ row }, index) => table.set(vectors.get(index), row));
        });
        await afterBatch?.((done += batch.length));
      }
      return table;
    } catch (error) {
      table.dispose();
      throw error;
    }
  }

  /**
   * Groups texts of like length, so that little work goes into padding.
   * @param {string[]} texts
   */
  *#batches(texts) {
    /** @type {{ row: number, ids: number[] }[]} */
    let batch = [];
    let longest = 0;
    for (const row of [...texts.keys()].sort((a, b) => texts[a].length - texts[b].length)) {
      const ids = this.tokenize(texts[row]);
      longest = Math.max(longest, ids.length);
      if (batch.length > 0 && (batch.length + 1) * longest > TOKENS_PER_BATCH) {
        yield batch;
        [batch, longest] = [[], ids.length];
      }
      batch.push({ row, ids });
    }
    if (batch.length > 0) yield batch;
  }

  /**
   * The rows of a table from `embedAll` that are nearest in meaning to a query, best first.
   * @param {ht.Tensor} table
   * @param {string} query
   * @param {number} count
   * @returns {{ row: number, score: number }[]} `score` is the cosine.
   */
  search(table, query, count) {
    return ht.scope(() => {
      const { values, indices } = table.search(this.embedTokens([this.tokenize(query)]).get(0), count);
      return Array.from(indices.toTypedArray(), (row, rank) => ({ row, score: values.getFloat(rank) }));
    });
  }

  dispose() {
    this.bert.dispose();
  }
}
