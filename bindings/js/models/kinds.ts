// Tells a user who chose the wrong loader which one to call.
import { TensorError } from '../index.js';
import { isDecoder } from './decoder/config.js';
import { isEncoder } from './encoder/families.js';
import type { FoundModel } from './files/layout.js';
import { printable } from '../io/text.js';

const KINDS = {
  loadEmbedder: ['an embedding model', 'a BERT, DistilBERT, RoBERTa, XLM-R or MPNet encoder'],
  loadReranker: [
    'a cross-encoder',
    'the folder of an encoder that was trained to score pairs (…ForSequenceClassification)',
  ],
  loadLanguageModel: [
    'a language model',
    'a Llama, Qwen2 or Qwen3 that writes text: a folder with config.json, tokenizer.json and model.safetensors, or a GGUF',
  ],
} as const;

export type Loader = keyof typeof KINDS;

/** Whose model this looks like, whether or not we run its architecture. */
function loaderOf(files: FoundModel): Loader | undefined {
  const { config, architecture, modules } = files;
  const hasHead = (ending: string) =>
    config.list('architectures').some((name) => String(name).endsWith(ending));
  const pooling = config.get(`${architecture}.pooling_type`);
  // 4 is llama.cpp's code for ranking.
  if (hasHead('ForSequenceClassification') || pooling === 4) return 'loadReranker';
  if (isEncoder(files) || pooling || modules?.some(({ type }) => type === 'Pooling')) return 'loadEmbedder';
  return isDecoder(files) || hasHead('ForCausalLM') ? 'loadLanguageModel' : undefined;
}

export function refuseOtherKinds(op: Loader, files: FoundModel): void {
  const loader = loaderOf(files);
  // As in sentence-transformers, any encoder can embed.
  if (loader === undefined || loader === op || (op === 'loadEmbedder' && isEncoder(files))) return;
  const kind = `${files.label} is ${KINDS[loader][0]} (${printable(files.architecture)}), which is for ${loader}`;
  throw new TensorError('ARGUMENT', `${op}: ${kind}. This call needs ${KINDS[op][1]}`);
}
