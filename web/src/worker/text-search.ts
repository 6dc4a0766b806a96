import * as ht from 'halftensor';
import { type Embedder, loadEmbedder } from 'halftensor/models';
import { splitPassages } from '../../../examples/search/passages.js';
import type { Job } from './job.js';

const DEFAULT_MODEL = 'sentence-transformers/all-MiniLM-L6-v2';
const MATCHES = 5;

let embedder: Embedder | undefined;
let index: { passages: string[]; table: ht.Tensor } | undefined;

export async function useEmbedder(job: Job, files: File[]): Promise<void> {
  const loaded = await loadEmbedder(files, job.loadingModel());
  embedder?.dispose();
  index?.table.dispose();
  [embedder, index] = [loaded, undefined];
}

/** The text embedded before stays searchable until this one is complete. */
export async function embedText(job: Job, text: string): Promise<void> {
  const passages = splitPassages(text);
  if (passages.length === 0) throw new Error('There is no text to search.');
  embedder ??= await loadEmbedder(DEFAULT_MODEL, job.loadingModel());
  const vectors = await embedder.embed(passages, {
    normalize: true,
    signal: job.signal,
    onProgress: ({ loaded, total }) => job.report({ step: 'Embedding', fraction: loaded / total! }),
  });
  try {
    const table = vectors.to('float16');
    index?.table.dispose();
    index = { passages, table };
  } finally {
    vectors.dispose();
  }
}

async function nearest(model: Embedder, query: string) {
  const vector = await model.embed(query, { normalize: true });
  try {
    // The text or the model may have been replaced meanwhile.
    if (!index || model !== embedder) return [];
    const { passages, table } = index;
    return ht.scope(() => {
      const { values, indices } = table.search(vector, MATCHES);
      return Array.from(indices.toTypedArray(), (row, rank) => ({
        text: passages[row],
        score: values.getFloat(rank),
      }));
    });
  } finally {
    vector.dispose();
  }
}

export async function searchText(query: string) {
  if (!embedder || !index) throw new Error('Embed a text first.');
  const sizes = { passages: index.passages.length, weightBytes: embedder.numBytes };
  const start = performance.now();
  const matches = query.trim() ? await nearest(embedder, query) : [];
  return { milliseconds: performance.now() - start, matches, ...sizes };
}
