// Searches a text file by meaning, with MiniLM's weights held in half precision.
import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import * as ht from 'halftensor';
import { DEFAULT_EMBEDDING_MODEL, Embedder } from './models/embedder.js';
import { splitPassages } from './models/passages.js';
import { modelFolder } from './node/model-folder.js';
import { parseCount, printable, progressBar, runScript } from './node/terminal.js';

const USAGE = `Usage: node examples/semantic-search.js FILE [QUERY...] [options]

Prints the sentences of a UTF-8 text file that are nearest in meaning to each query.
With no query, it reads one from each line of standard input.

  --model NAME   a folder, or a model on huggingface.co (${DEFAULT_EMBEDDING_MODEL})
  --dtype TYPE   float16 or bfloat16, to hold the weights in (float16)
  --top N        results for each query (5)`;

await runScript(async () => {
  const { values: options, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      model: { type: 'string', default: DEFAULT_EMBEDDING_MODEL },
      dtype: { type: 'string', default: 'float16' },
      top: { type: 'string', default: '5' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (options.help) return console.log(USAGE);
  const [file, ...queries] = positionals;
  if (!file) throw new Error(USAGE);
  const { dtype } = options;
  if (dtype !== 'float16' && dtype !== 'bfloat16') {
    throw new Error(`--dtype must be float16 or bfloat16, not ${dtype}.`);
  }
  const top = parseCount('--top', options.top);
  const bytes = await readFile(file);
  if (!isUtf8(bytes)) throw new Error(`${file} is not UTF-8 text.`);
  const passages = splitPassages(new TextDecoder().decode(bytes));
  if (passages.length === 0) throw new Error(`${file} has no text to search.`);

  await ht.init();
  const embedder = await Embedder.load(modelFolder(options.model), { dtype });
  const bar = progressBar('embedding', 'passages');
  const table = await embedder
    .embedAll(passages, (done) => bar.show(done, passages.length))
    .finally(bar.stop);
  const megabytes = (embedder.bert.weights.numBytes / 1e6).toFixed(1);
  console.error(`Embedded ${passages.length} passages with ${megabytes} MB of ${dtype} weights.`);

  if (queries.length === 0 && process.stdin.isTTY) console.error('Type a query, or Ctrl-D to finish.');
  for await (const query of queries.length > 0 ? queries : createInterface({ input: process.stdin })) {
    if (!query.trim()) continue;
    console.log(`\n${printable(query)}`);
    for (const { row, score } of embedder.search(table, query, top)) {
      console.log(`${score.toFixed(3).padStart(7)}  ${printable(passages[row])}`);
    }
  }
  table.dispose();
  embedder.dispose();
});
