import { coalesce } from '../ui/coalesce.js';
import { byId, onSubmit, showFigures, showMatches } from '../ui/dom.js';
import { engine } from '../ui/engine.js';
import { onFile, onFolder } from '../ui/files.js';
import { formatBytes, formatCount, formatTime, messageOf } from '../ui/format.js';
import { Status } from '../ui/status.js';
import sampleText from './sample-text.txt?raw';

// Already minutes of embedding, and a text box lays out more only slowly.
const LARGEST_TEXT_FILE = 1e6;

async function readText(file: File): Promise<string> {
  if (file.size > LARGEST_TEXT_FILE) {
    throw new Error(
      `${file.name} is over ${formatBytes(LARGEST_TEXT_FILE)}, the most that this page embeds.`,
    );
  }
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new Error(`${file.name} is not UTF-8 text.`, { cause });
  }
}

export function setUpTextSearch(): void {
  const status = new Status('text-status');
  const fail = (error: unknown) => status.say(messageOf(error), 'failed');
  const text = byId<HTMLTextAreaElement>('text-input');
  const query = byId<HTMLInputElement>('text-query');
  text.value = sampleText.trim();

  const search = coalesce(async () => {
    const { matches, passages, weightBytes, milliseconds } = await engine.searchText(query.value);
    showMatches(byId('text-matches'), matches);
    showFigures(byId('text-figures'), {
      Sentences: formatCount(passages),
      Weights: formatBytes(weightBytes),
      'Embed and search': formatTime(milliseconds),
    });
  }, fail);
  query.addEventListener('input', search);

  onSubmit(byId('text-form'), () =>
    status.run(async (port) => {
      await engine.embedText(port, text.value);
      byId('text-result').hidden = false;
      search();
    }),
  );
  onFile(byId('text-file'), byId('text-drop'), (file) => {
    readText(file).then((content) => {
      text.value = content;
      status.say(`Read ${file.name}. Embed it to search it.`);
    }, fail);
  });
  onFolder(byId('text-model'), (name, files) =>
    status.run(async (port) => {
      await engine.useEmbedder(port, files);
      byId('text-result').hidden = true;
      status.say(`Using the model in ${name}.`);
    }),
  );
}
