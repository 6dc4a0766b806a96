// `halftensor/models`. Whatever is exported here must keep working in every later release.
export type { CacheDType } from './decoder/cache.js';
export type { SamplingOptions } from './decoder/sampler.js';
export { type Embedder, type EmbedOptions, loadEmbedder } from './embedder.js';
export type { WeightType } from './files/checkpoint.js';
export {
  type GeneratedToken,
  type GenerateOptions,
  type LanguageModel,
  type LanguageModelOptions,
  loadLanguageModel,
} from './language-model.js';
export { type ModelFiles, readModelFiles } from './model-files.js';
export type { Model, ModelOptions } from './model.js';
export { loadReranker, type RankedText, type RankOptions, type Reranker } from './reranker.js';
export {
  clearModelCache,
  type ModelProgress,
  type ModelSource,
  type SourceOptions,
} from './sources/index.js';
export type { ChatMessage } from './text/index.js';
