import { type LanguageModel, loadLanguageModel } from 'halftensor/models';
import type { Job } from './job.js';

const DEFAULT_MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';

export interface Reply {
  text: string;
  tokens: number;
  /** Counted from the first token, so without reading the prompt. */
  tokensPerSecond: number;
  weightBytes: number;
}

let model: LanguageModel | undefined;

export async function useChat(job: Job, files: File[]): Promise<void> {
  const loaded = await loadLanguageModel(files, job.loadingModel());
  model?.dispose();
  model = loaded;
}

export async function generate(
  job: Job,
  prompt: string,
  options: { maxTokens: number; temperature: number },
): Promise<Reply> {
  model ??= await loadLanguageModel(DEFAULT_MODEL, job.loadingModel());
  const reply: Reply = { text: '', tokens: 0, tokensPerSecond: 0, weightBytes: model.numBytes };
  const pieces = model.generate([{ role: 'user', content: prompt }], {
    ...options,
    topK: 40,
    signal: job.signal,
    onProgress: ({ loaded, total }) =>
      job.report({ step: 'Reading the prompt', fraction: loaded / total!, partial: reply }),
  });
  let start = 0;
  for await (const { text } of pieces) {
    if (reply.tokens === 0) start = performance.now();
    else reply.tokensPerSecond = (1000 * reply.tokens) / (performance.now() - start);
    reply.text += text;
    reply.tokens++;
    await job.checkpoint({ step: 'Writing', fraction: reply.tokens / options.maxTokens, partial: reply });
  }
  return reply;
}
