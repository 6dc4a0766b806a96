// Checks of the example networks against tests/fixtures/examples, for tiny models and real ones.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import * as ht from 'halftensor';
import sharp from 'sharp';
import { readWav } from '../../examples/node/wav.js';

export const examplePath = (name) => fileURLToPath(new URL(`../fixtures/examples/${name}`, import.meta.url));
export const expectedOf = (name) => JSON.parse(readFileSync(examplePath(`${name}.json`), 'utf8'));

const largestError = (values, expected) =>
  Math.max(...expected.map((value, i) => Math.abs(value - values[i])));

/** How far a ResNet's logits for the picture are from each of timm's lists. */
export async function logitErrors(model, expected) {
  const { data, info } = await sharp(examplePath('picture.png'))
    .ensureAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true });
  const logits = ht.scope(() => model.logits(model.prepare({ ...info, data })).toTypedArray());
  expect(logits).toHaveLength(expected.logits.length);
  return {
    logits: largestError(logits, expected.logits),
    withPillow: largestError(logits, expected.withPillow),
  };
}

/** `long` is the English one again and again, with a quarter of a second after each. */
export async function recording(name, repeats) {
  const { channels, rate } = await readWav(examplePath(`${name === 'long' ? 'english' : name}.wav`));
  if (name !== 'long') return [channels, rate];
  const period = channels[0].length + (rate >> 2);
  const samples = new Float32Array(repeats * period);
  for (let i = 0; i < repeats; i++) samples.set(channels[0], i * period);
  return [[samples], rate];
}

/** Of the sample of the first piece's spectrogram that the fixture has. */
export function spectrogramError(model, [[samples], rate], { pieces, spectrogram }) {
  return ht.scope(() => {
    const ours = model.spectrogram(ht.tensor(samples.subarray(0, Math.round(pieces[0].end * rate))), rate);
    return largestError(ours.slice('::7', ':300:37').toTypedArray(), spectrogram);
  });
}
