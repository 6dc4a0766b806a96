// Speech and pictures, on the networks of the examples.
import { IMAGENET_LABELS, ResNet } from '../../../examples/networks/resnet.js';
import { Whisper } from '../../../examples/networks/whisper.js';
import { type ModelChoice, MODELS } from '../shared/models.js';
import type { Job } from './job.js';
import { ModelSlot } from './model-slot.js';

const CLASSES = 5;

export interface Sound {
  channels: Float32Array[];
  rate: number;
}

/** What was said in one piece of a recording, from `start` seconds on. */
export interface Utterance {
  start: number;
  language: string;
  text: string;
}

const speech = new ModelSlot(MODELS.speech, Whisper.load);
export const loadSpeech = speech.fill;

const picture = new ModelSlot(MODELS.picture, async (source, options) => {
  const network = await ResNet.load(source, options);
  const dispose = () => network.dispose();
  try {
    return { network, names: await network.classNames(IMAGENET_LABELS, options), dispose };
  } catch (error) {
    dispose();
    throw error;
  }
});
export const loadPicture = picture.fill;

export async function transcribe(job: Job, choice: ModelChoice, { channels, rate }: Sound) {
  const whisper = await speech.get(job, choice);
  const utterances: Utterance[] = [];
  await job.announce({ step: 'Transcribing' });
  const began = performance.now();
  for (const { start, end, language, text } of whisper.transcribe(channels, rate)) {
    if (text) utterances.push({ start, language, text });
    await job.announce({
      step: 'Transcribing',
      fraction: (end * rate) / channels[0].length,
      partial: utterances,
    });
  }
  return { utterances, milliseconds: performance.now() - began };
}

export async function classify(job: Job, choice: ModelChoice, image: ImageData) {
  const { network, names } = await picture.get(job, choice);
  await job.announce({ step: 'Classifying' });
  const began = performance.now();
  const classes = network
    .classify(image, CLASSES)
    .map(({ index, probability }) => ({ name: names[index], probability }));
  return { classes, milliseconds: performance.now() - began };
}
