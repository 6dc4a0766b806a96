import { Chat, DEFAULT_CHAT_MODEL } from '../../../examples/models/chat.js';
import type { PickedFolder } from '../ui/files.js';
import type { Job } from './job.js';
import { hubFolder, pickedFolder } from './model-folder.js';

export interface Reply {
  text: string;
  tokens: number;
  tokensPerSecond: number;
  weightBytes: number;
}

let chat: Chat | undefined;

export async function useChat(job: Job, folder: PickedFolder): Promise<void> {
  const loaded = await Chat.load(pickedFolder(folder), job.streaming('Loading the weights'));
  chat?.dispose();
  chat = loaded;
}

export async function generate(
  job: Job,
  prompt: string,
  options: { maxTokens: number; temperature: number },
): Promise<Reply> {
  chat ??= await Chat.load(hubFolder(job, DEFAULT_CHAT_MODEL), job.streaming('Loading the weights'));
  let reply: Reply = { text: '', tokens: 0, tokensPerSecond: 0, weightBytes: chat.model.weights.numBytes };
  const onPrompt = (done: number, total: number) =>
    job.checkpoint({ step: 'Reading the prompt', fraction: done / total, partial: reply });
  for await (const piece of chat.reply(prompt, { ...options, onPrompt })) {
    reply = { ...reply, ...piece, text: reply.text + piece.text };
    await job.checkpoint({ step: 'Writing', fraction: piece.tokens / options.maxTokens, partial: reply });
  }
  return reply;
}
