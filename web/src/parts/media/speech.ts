import { explained } from '../../shared/errors.js';
import { formatClock, formatNumber, quote } from '../../shared/format.js';
import { MODELS } from '../../shared/models.js';
import { byId, element, showFigures } from '../../ui/dom.js';
import { attachBlob, onFile, readWhole } from '../../ui/files.js';
import type { Job } from '../../ui/job.js';
import { ModelPicker } from '../../ui/model-picker.js';
import { reveal } from '../../ui/navigation.js';
import { Status } from '../../ui/status.js';
import type { Sound, Utterance } from '../../worker/media.js';
import { record } from './recorder.js';

/** The browser decodes a file whole, into many times its size. */
const LARGEST_AUDIO_FILE = 100e6;
/** Whisper's own, so that the samples take no more memory than they need. */
const RATE = 16_000;

const languageNames = new Intl.DisplayNames('en', { type: 'language' });

async function decode(file: File): Promise<Sound> {
  const bytes = await readWhole(file, LARGEST_AUDIO_FILE);
  const buffer = await new OfflineAudioContext(1, 1, RATE).decodeAudioData(bytes).catch((error: unknown) => {
    throw explained(
      `${quote(file.name)} has no sound that this browser can decode. Try a WAV or an MP3.`,
      error,
    );
  });
  const channels = Array.from({ length: buffer.numberOfChannels }, (_, channel) =>
    buffer.getChannelData(channel),
  );
  return { channels, rate: RATE };
}

function showUtterances(utterances: Utterance[]): void {
  byId('transcript').replaceChildren(
    ...utterances.map(({ start, language, text }) => {
      const words = Object.assign(element('span', '', text), { lang: language, dir: 'auto' });
      return element('li', '', element('time', 'quiet', formatClock(start)), words);
    }),
  );
}

export function setUpSpeech(): void {
  const status = new Status('speech-status');
  const [result, recordButton] = [byId('speech-result'), byId('record')];
  const player = byId<HTMLAudioElement>('player');
  let recording: AbortController | undefined;

  const clear = () => {
    result.hidden = true;
    player.pause();
    attachBlob(player, 'src');
    showUtterances([]);
    showFigures(byId('speech-figures'), {});
  };
  const model = new ModelPicker('speech-model', MODELS.speech, status, {
    load: (job, picked) => job.ask('loadSpeech', { picked }),
    onChange: clear,
  });

  const transcribe = (getFile: (job: Job) => Promise<File> | File): void =>
    status.run(async (job) => {
      clear();
      const file = await getFile(job);
      job.report({ step: 'Decoding' });
      const sound = await job.wait(decode(file));
      byId('speech-name').textContent = file.name;
      attachBlob(player, 'src', file);
      result.hidden = false;
      reveal(result, status.root);
      job.onPartial = showUtterances;
      job.retry = () => transcribe(() => file);
      const { utterances, milliseconds } = await job.ask('transcribe', { picked: model.picked }, sound);
      if (utterances.length === 0)
        return { text: 'No speech was heard. Is the sound silent?', isWarning: true };
      showUtterances(utterances);
      showFigures(byId('speech-figures'), {
        Language: languageNames.of(utterances[0].language)!,
        Length: formatClock(Math.max(sound.channels[0].length / sound.rate, 1)),
        Took: `${formatNumber(milliseconds / 1000, 2)} s`,
      });
      return { results: [result] };
    });

  onFile(byId('speech-file'), byId('speech-drop'), transcribe);
  recordButton.addEventListener('click', () => {
    if (recording) return recording.abort();
    transcribe((job) => {
      recording = new AbortController();
      recordButton.textContent = 'Stop and transcribe';
      return record(job, recording.signal).finally(() => {
        recording = undefined;
        recordButton.textContent = 'Record';
      });
    });
  });
}
