import type { WeightType } from 'halftensor/models';
import { type ModelChoice, MODELS } from '../../shared/models.js';
import { byId, onSubmit } from '../../ui/dom.js';
import type { Job } from '../../ui/job.js';
import { ModelPicker } from '../../ui/model-picker.js';
import { reveal } from '../../ui/navigation.js';
import { Status } from '../../ui/status.js';
import type { Reply } from '../../worker/chat.js';
import { Turn } from './turn.js';

const isGguf = (picked: ModelChoice['picked']) => picked?.source instanceof File;
const numberIn = (id: string) => byId<HTMLInputElement>(id).valueAsNumber;

export function setUpGenerate(): void {
  const status = new Status('generate-status');
  const form = byId<HTMLFormElement>('generate-form');
  const prompt = byId<HTMLTextAreaElement>('prompt');
  const weights = byId<HTMLSelectElement>('weights');
  let turns: Turn[] = [];

  const choiceOf = (picked: ModelChoice['picked']): ModelChoice => ({
    picked,
    weights: isGguf(picked) || !weights.value ? undefined : (weights.value as WeightType),
  });
  const model: ModelPicker = new ModelPicker('generate-model', MODELS.chat, status, {
    takesGguf: true,
    load: (job, picked) => job.ask('loadChat', choiceOf(picked)),
    // A GGUF runs in the bits that it is stored in.
    onChange: () => (weights.hidden = isGguf(model.picked)),
  });

  async function send(job: Job) {
    const question = prompt.value;
    if (!question.trim()) throw new Error('Type a message first.');
    const messages = turns.flatMap((turn) => [
      { role: 'user', content: turn.question },
      { role: 'assistant', content: turn.answer },
    ]);
    messages.push({ role: 'user', content: question });
    const title = weights.hidden ? model.title : `${model.title} in ${weights.selectedOptions[0].text}`;
    const turn = new Turn(question, title);
    // "New chat" may start another list meanwhile.
    const chat = turns;
    prompt.value = '';
    reveal(byId('chat'));
    job.onPartial = (reply: Reply) => turn.show(reply);
    try {
      const options = { maxTokens: numberIn('max-tokens'), temperature: numberIn('temperature') };
      turn.show(await job.ask('answer', choiceOf(model.picked), messages, options));
      turn.end(true);
      chat.push(turn);
    } catch (error) {
      if (turn.answer) {
        turn.end(false);
        chat.push(turn);
      } else {
        turn.remove();
        prompt.value ||= question;
      }
      throw error;
    }
  }

  onSubmit(form, () => status.run(send));
  prompt.addEventListener('keydown', (event) => {
    // A phone has no Shift+Enter, so there Enter stays a new line.
    if (
      event.key !== 'Enter' ||
      event.shiftKey ||
      event.isComposing ||
      matchMedia('(pointer: coarse)').matches
    )
      return;
    event.preventDefault();
    form.requestSubmit();
  });
  byId('new-chat').addEventListener('click', () => {
    status.reset();
    turns = [];
    byId('chat').replaceChildren();
  });
}
