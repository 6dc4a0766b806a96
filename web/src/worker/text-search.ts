// Searches the visitor's texts by meaning. A passage's id is its hash, so only new ones are embedded, and the stored
// index holds none of their words.
import type { Tensor } from 'halftensor';
import { type Embedder, type EmbedOptions, loadEmbedder } from 'halftensor/models';
import type { VectorIndex } from 'halftensor/vectors';
import xxhash from 'xxhash-wasm';
import { isCut, splitPassages } from '../../../examples/search/passages.js';
import { type ModelChoice, MODELS } from '../shared/models.js';
import type { Job } from './job.js';
import { ModelSlot } from './model-slot.js';
import { keepIndex, openIndex } from './text-index.js';

const MATCHES = 5;
const PASSAGES_PER_STEP = 128;
/** The least cosine of a vector with its own float16 copy is far above this. */
const SAME_VECTOR = 0.9999;

export interface TitledText {
  title: string;
  body: string;
}

type Passages = Map<string, { text: string; title: string }>;

const slot = new ModelSlot(MODELS.embedder, loadEmbedder);
export const loadTextModel = slot.fill;

let searchable: { embedder: Embedder; index: VectorIndex; passages: Passages } | undefined;

async function withVectors<Result>(
  embedder: Embedder,
  texts: string | string[],
  use: (vectors: Tensor) => Result,
  options?: EmbedOptions,
): Promise<Result> {
  const vectors = await embedder.embed(texts, options);
  try {
    return use(vectors);
  } finally {
    vectors.dispose();
  }
}

/** Deletes the vectors of passages that are gone, and all of them if they are another model's. */
async function prune(index: VectorIndex, embedder: Embedder, passages: Passages): Promise<void> {
  index.delete(index.ids().filter((id) => !passages.has(id as string)));
  const [id] = index.ids() as string[];
  if (id === undefined) return;
  const [{ score }] = await withVectors(embedder, passages.get(id)!.text, (vector) =>
    index.search(vector, 1, { filter: [id] }),
  );
  if (score < SAME_VECTOR) index.delete(index.ids());
}

export async function embedTexts(job: Job, choice: ModelChoice, texts: TitledText[]) {
  searchable = undefined;
  const { h64ToString } = await xxhash();
  const passages: Passages = new Map();
  for (const { title, body } of texts) {
    for (const text of splitPassages(body)) passages.set(h64ToString(text), { text, title });
  }
  if (passages.size === 0) throw new Error('There are no words to search. Type some, or open a text file.');

  const embedder = await slot.get(job, choice);
  const index = await openIndex(embedder.dimensions);
  await prune(index, embedder, passages);
  const missing = [...passages.keys()].filter((id) => !index.has(id));
  for (let start = 0; start < missing.length; start += PASSAGES_PER_STEP) {
    const ids = missing.slice(start, start + PASSAGES_PER_STEP);
    const batch = ids.map((id) => passages.get(id)!.text);
    await withVectors(embedder, batch, (vectors) => index.upsert(ids, vectors), {
      signal: job.signal,
      onProgress: ({ loaded }) =>
        job.report({ step: 'Embedding', fraction: (start + loaded) / missing.length }),
    });
  }
  const isKept = await keepIndex();
  searchable = { embedder, index, passages };
  return { passages: passages.size, embedded: missing.length, weightBytes: embedder.numBytes, isKept };
}

export async function searchTexts(query: string) {
  if (!searchable) throw new Error('Embed the texts first.');
  const { embedder, index, passages } = searchable;
  const start = performance.now();
  const hits = await withVectors(embedder, query, (vector) => index.search(vector, MATCHES));
  const milliseconds = performance.now() - start;
  const matches = hits.map(({ id, score }) => {
    const passage = passages.get(id as string)!;
    return { ...passage, score, cutAt: isCut(embedder, passage.text) ? embedder.maxTokens : undefined };
  });
  return { matches, milliseconds };
}
