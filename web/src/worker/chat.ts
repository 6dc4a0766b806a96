import { type ChatMessage, type LanguageModel, loadLanguageModel } from 'halftensor/models';
import { type ModelChoice, MODELS } from '../shared/models.js';
import type { Job } from './job.js';
import { ModelSlot } from './model-slot.js';

export interface Reply {
  text: string;
  tokens: number;
  /** Counted from the first token, so without reading the prompt. */
  tokensPerSecond: number;
  weightBytes: number;
  /** How many of the chat's first turns there was no room for. */
  forgotten: number;
  /** What ended it early, if anything did. */
  limit?: 'tokens' | 'context';
}

const slot = new ModelSlot(MODELS.chat, async (source, options) => {
  const model = await loadLanguageModel(source, options);
  try {
    // One that only continues texts has no chat template, and fails here.
    model.tokenize([{ role: 'user', content: '' }]);
    return model;
  } catch (error) {
    model.dispose();
    throw error;
  }
});
export const loadChat = slot.fill;

/** The last turns of a chat, as many as leave room for an answer. */
function recentTurns(model: LanguageModel, messages: ChatMessage[], maxTokens: number): ChatMessage[] {
  const room = model.contextLength - Math.min(maxTokens, model.contextLength / 2);
  let recent = messages;
  while (recent.length > 1 && model.tokenize(recent).length > room) recent = recent.slice(2);
  return recent;
}

export async function answer(
  job: Job,
  choice: ModelChoice,
  messages: ChatMessage[],
  options: { maxTokens: number; temperature: number },
): Promise<Reply> {
  const model = await slot.get(job, choice);
  const recent = recentTurns(model, messages, options.maxTokens);
  const forgotten = (messages.length - recent.length) / 2;
  const reply: Reply = { text: '', tokens: 0, tokensPerSecond: 0, weightBytes: model.numBytes, forgotten };
  const pieces = model.generate(recent, {
    ...options,
    topK: 40,
    // Qwen3 would otherwise spend its tokens on thinking aloud.
    templateVariables: { enable_thinking: false },
    signal: job.signal,
    onProgress: ({ loaded, total }) => job.report({ step: 'Reading the chat', fraction: loaded / total! }),
  });
  let start = 0;
  for await (const { text, finishReason } of pieces) {
    if (reply.tokens === 0) start = performance.now();
    else reply.tokensPerSecond = (1000 * reply.tokens) / (performance.now() - start);
    reply.text += text;
    reply.tokens++;
    if (finishReason === 'length') reply.limit = reply.tokens === options.maxTokens ? 'tokens' : 'context';
    await job.checkpoint({ step: 'Writing', fraction: reply.tokens / options.maxTokens, partial: reply });
  }
  return reply;
}
