import { byId, onSubmit, showFigures } from '../ui/dom.js';
import { engine } from '../ui/engine.js';
import { onFolder } from '../ui/files.js';
import { formatBytes, formatCount } from '../ui/format.js';
import { Status } from '../ui/status.js';
import type { Reply } from '../worker/generate.js';

function showReply({ text, tokens, tokensPerSecond, weightBytes }: Reply): void {
  const box = byId('reply');
  const isFollowing = box.scrollHeight - box.scrollTop - box.clientHeight < 8;
  box.textContent = text;
  if (isFollowing) box.scrollTop = box.scrollHeight;
  showFigures(byId('generate-figures'), {
    'Tokens a second': tokens > 1 ? tokensPerSecond.toFixed(1) : '–',
    Tokens: formatCount(tokens),
    Weights: weightBytes > 0 ? formatBytes(weightBytes) : '–',
  });
}

export function setUpGenerate(): void {
  const status = new Status('generate-status');
  const numberIn = (id: string) => byId<HTMLInputElement>(id).valueAsNumber;
  showReply({ text: '', tokens: 0, tokensPerSecond: 0, weightBytes: 0 });

  onSubmit(byId('generate-form'), () =>
    status.run(
      async (port) => {
        const options = { maxTokens: numberIn('max-tokens'), temperature: numberIn('temperature') };
        showReply(await engine.generate(port, byId<HTMLTextAreaElement>('prompt').value, options));
      },
      ({ partial }) => {
        if (partial) showReply(partial as Reply);
      },
    ),
  );
  onFolder(byId('generate-model'), (name, files) =>
    status.run(async (port) => {
      await engine.useChat(port, files);
      status.say(`Using the model in ${name}.`);
    }),
  );
}
