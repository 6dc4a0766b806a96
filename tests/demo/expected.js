// What timm and transformers give for the picture and the recording, in the form that the page shows it.
import * as ht from 'halftensor';
import { resample } from '../../examples/networks/sound.js';
import { expectedOf, recording } from '../support/example-networks.js';

await ht.init({ threads: 1 });

const tiny = expectedOf('tiny');
const weights = tiny['tiny-resnet'].logits.map(Math.exp);
const total = weights.reduce((sum, weight) => sum + weight);

/** The five likeliest, each with its percentage. */
export const CLASSES = weights
  .map((weight, index) => ['ABCDEFG'[index], (100 * weight) / total])
  .sort((a, b) => b[1] - a[1])
  .slice(0, 5)
  .map(([name, percent]) => [name, expect.closeTo(percent, 0)]);

export const TRANSCRIPT = tiny['tiny-whisper'].english.pieces[0].text;

const [[samples], rate] = await recording('english');
const data = ht.scope(() => resample(ht.tensor(samples), rate, 16_000).toBytes());
const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);

/**
 * The recording as a WAV of floats at Whisper's own rate. Each browser resamples in its own way, and the slightest
 * change sends a model of random weights elsewhere.
 */
export const SPEECH = Buffer.concat([
  ...[Buffer.from('RIFF'), words(36 + data.length), Buffer.from('WAVEfmt ')],
  words(16, 3 | (1 << 16), 16_000, 4 * 16_000, 4 | (32 << 16)),
  ...[Buffer.from('data'), words(data.length), data],
]);
