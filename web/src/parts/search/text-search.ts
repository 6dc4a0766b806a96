import { explained } from '../../shared/errors.js';
import { formatBytes, formatCount, formatTime, quote } from '../../shared/format.js';
import { type ModelChoice, MODELS } from '../../shared/models.js';
import { coalesce } from '../../ui/coalesce.js';
import { byId, onSubmit, showFigures, showMatches } from '../../ui/dom.js';
import { type Answer, ask } from '../../ui/engine.js';
import { onFile, readWhole } from '../../ui/files.js';
import type { Job } from '../../ui/job.js';
import { ModelPicker } from '../../ui/model-picker.js';
import { onShow, reveal } from '../../ui/navigation.js';
import { Status } from '../../ui/status.js';
import { markEmbedded, wereEmbedded } from './saved-texts.js';
import { TextEditor } from './text-editor.js';

// Already minutes of embedding, and a text box lays out more only slowly.
const LARGEST_TEXT_FILE = 1e6;
const LONGEST_SHOWN = 300;
const NOT_KEPT =
  'The vectors could not be stored, perhaps as another tab has them. They will be made again next time.';

const choiceOf = (picked: ModelChoice['picked']): ModelChoice => ({ picked, weights: 'q8_0' });

async function readText(file: File): Promise<string> {
  const bytes = await readWhole(file, LARGEST_TEXT_FILE);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    throw explained(`${quote(file.name)} is not UTF-8 text. Save it as that, or paste its words.`, error);
  }
}

function showFound(
  embedded: Answer<'embedTexts'>,
  found: Answer<'searchTexts'> | undefined,
  hasTitles: boolean,
) {
  const matches = (found?.matches ?? []).map(({ text, title, score, cutAt }) => ({
    text: text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text,
    score,
    remark: [hasTitles && title, cutAt && `Cut: the model read only its first ${cutAt} tokens`]
      .filter(Boolean)
      .join(' · '),
  }));
  showMatches(byId('text-matches'), matches);
  showFigures(byId('text-figures'), {
    Passages: formatCount(embedded.passages),
    'Newly embedded': formatCount(embedded.embedded),
    Weights: formatBytes(embedded.weightBytes),
    Search: found ? formatTime(found.milliseconds) : '–',
  });
}

export function setUpTextSearch(): void {
  const status = new Status('text-status');
  const query = byId<HTMLInputElement>('text-query');
  const [result, asking] = [byId('text-result'), byId('text-asking')];
  let embedded: Answer<'embedTexts'> | undefined;

  const find = async () => (embedded && query.value.trim() ? ask('searchTexts', query.value) : undefined);
  const show = (found: Awaited<ReturnType<typeof find>>) =>
    embedded && showFound(embedded, found, editor.texts.length > 1);
  const search = coalesce(find, show, (error) => {
    show(undefined);
    status.fail(error);
  });
  const outdate = () => {
    embedded = undefined;
    result.hidden = true;
    // This outdates a search that is under way.
    search();
    markEmbedded(false);
  };

  const editor: TextEditor = new TextEditor(() => {
    outdate();
    status.reset();
  });
  const model = new ModelPicker('text-model', MODELS.embedder, status, {
    load: (job, picked) => job.ask('loadTextModel', choiceOf(picked)),
    onChange: outdate,
  });

  const embed = async (job: Job) => {
    outdate();
    embedded = await job.ask('embedTexts', choiceOf(model.picked), editor.texts);
    markEmbedded(!model.picked);
    const { isKept } = embedded;
    show(await job.wait(find()));
    result.hidden = false;
    return { text: isKept ? '' : NOT_KEPT, results: [result, asking] };
  };

  onSubmit(byId('text-form'), () => status.run(embed));
  query.addEventListener('input', () => {
    search();
    reveal(result, asking);
  });
  onFile(byId('text-file'), byId('text-drop'), async (take) => {
    try {
      const file = take();
      editor.add(await readText(file), file.name);
      status.run(async () => ({ text: `Added ${quote(file.name)}. Embed the texts to search it.` }));
    } catch (error) {
      status.fail(error);
    }
  });

  let isFirstVisit = true;
  onShow('search', () => {
    // Goes on where the last visit ended, but never at the cost of a download that nobody asked for.
    const resume = async (job: Job) =>
      (await job.wait(ask('storedModels'))).includes(MODELS.embedder.name) ? embed(job) : undefined;
    if (isFirstVisit && wereEmbedded()) status.run(resume, false);
    isFirstVisit = false;
  });
}
