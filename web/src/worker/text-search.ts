import type * as ht from 'halftensor';
import { DEFAULT_EMBEDDING_MODEL, Embedder } from '../../../examples/models/embedder.js';
import { splitPassages } from '../../../examples/models/passages.js';
import type { PickedFolder } from '../ui/files.js';
import type { Job } from './job.js';
import { hubFolder, pickedFolder } from './model-folder.js';

const MATCHES = 5;

let embedder: Embedder | undefined;
let index: { passages: string[]; table: ht.Tensor } | undefined;

export async function useEmbedder(job: Job, folder: PickedFolder): Promise<void> {
  const loaded = await Embedder.load(pickedFolder(folder), job.streaming('Loading the weights'));
  embedder?.dispose();
  index?.table.dispose();
  [embedder, index] = [loaded, undefined];
}

/** The text embedded before stays searchable until this one is complete. */
export async function embedText(job: Job, text: string): Promise<void> {
  const passages = splitPassages(text);
  if (passages.length === 0) throw new Error('There is no text to search.');
  embedder ??= await Embedder.load(
    hubFolder(job, DEFAULT_EMBEDDING_MODEL),
    job.streaming('Loading the weights'),
  );
  const table = await embedder.embedAll(passages, (done) =>
    job.checkpoint({ step: 'Embedding', fraction: done / passages.length }),
  );
  index?.table.dispose();
  index = { passages, table };
}

export function searchText(query: string) {
  if (!embedder || !index) throw new Error('Embed a text first.');
  const { passages, table } = index;
  const start = performance.now();
  const found = query.trim() ? embedder.search(table, query, MATCHES) : [];
  return {
    milliseconds: performance.now() - start,
    matches: found.map(({ row, score }) => ({ text: passages[row], score })),
    passages: passages.length,
    weightBytes: embedder.bert.weights.numBytes,
  };
}
