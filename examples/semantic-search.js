// Searches a text file by meaning. A reranker can then read the nearest sentences with the query, and reorder them.
import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import * as ht from 'halftensor';
import { loadEmbedder, loadReranker } from 'halftensor/models';
import { linesOfInput, parseCount, printable, progressOf, runScript } from './node/terminal.js';
import { isCut, splitPassages } from './search/passages.js';

const EMBEDDER = 'sentence-transformers/all-MiniLM-L6-v2';
const RERANKER = 'cross-encoder/ms-marco-MiniLM-L6-v2';
const CANDIDATES_PER_RESULT = 4;

const USAGE = `Usage: node examples/semantic-search.js FILE [QUERY...] [options]

Prints the sentences of a UTF-8 text file that are nearest in meaning to each query.
With no query, it reads one from each line of standard input.

  --model NAME      a folder, a GGUF file or a model on huggingface.co (${EMBEDDER})
  --dtype TYPE      a float type or a quantised format for the weights, such as bfloat16 or q8_0
  --top N           results for each query (5)
  --rerank          reorders the nearest sentences with a cross-encoder
  --reranker NAME   the same, with another than ${RERANKER}`;

await runScript(async () => {
  const { values: options, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      model: { type: 'string', default: EMBEDDER },
      dtype: { type: 'string' },
      top: { type: 'string', default: '5' },
      rerank: { type: 'boolean' },
      reranker: { type: 'string' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (options.help) return console.log(USAGE);
  const [file, ...queries] = positionals;
  if (!file) throw new Error(USAGE);
  const top = parseCount('--top', options.top);
  const bytes = await readFile(file);
  if (!isUtf8(bytes)) throw new Error(`${file} is not UTF-8 text.`);
  const passages = splitPassages(new TextDecoder().decode(bytes));
  if (passages.length === 0) throw new Error(`${file} has no text to search.`);

  // The loaders check it.
  const weights = /** @type {import('halftensor/models').WeightType | undefined} */ (options.dtype);
  const loading = (/** @type {string} */ name) => ({ weights, onProgress: progressOf(name) });
  const embedder = await loadEmbedder(options.model, loading(options.model));
  const rerankerName = options.reranker ?? (options.rerank ? RERANKER : '');
  const reranker = rerankerName && (await loadReranker(rerankerName, loading(rerankerName)));
  const table = await embedder.embed(passages, { onProgress: progressOf('embedding') });
  console.error(
    `Embedded ${passages.length} passages with ${(embedder.numBytes / 1e6).toFixed(1)} MB of weights.`,
  );

  /** @param {string} query */
  async function search(query) {
    const vector = await embedder.embed(query);
    const nearest = ht.scope(() => {
      const count = reranker ? CANDIDATES_PER_RESULT * top : top;
      const { values, indices } = table.search(vector, count, { metric: 'cosine' });
      return Array.from(indices.toTypedArray(), (row, rank) => ({
        text: passages[row],
        score: values.getFloat(rank),
      }));
    });
    vector.dispose();
    if (!reranker) return nearest;
    const texts = nearest.map(({ text }) => text);
    const ranked = await reranker.rank(query, texts, { topK: top });
    return ranked.map(({ index, score }) => ({ text: texts[index], score }));
  }

  for await (const query of queries.length > 0 ? queries : linesOfInput('a query')) {
    console.log(`\n${printable(query)}`);
    for (const { text, score } of await search(query)) {
      const remark = isCut(embedder, text) ? ` [only the first ${embedder.maxTokens} tokens were read]` : '';
      console.log(`${score.toFixed(3).padStart(7)}  ${printable(text)}${remark}`);
    }
  }
});
