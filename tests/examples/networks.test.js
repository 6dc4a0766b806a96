// ResNet and Whisper on tiny seeded models, against timm and transformers.
import * as ht from 'halftensor';
import { ResNet } from '../../examples/networks/resnet.js';
import { Whisper } from '../../examples/networks/whisper.js';
import { describeInChromium, launchChromium, openPage, serve } from '../support/browser.js';
import {
  examplePath,
  expectedOf,
  logitErrors,
  recording,
  spectrogramError,
} from '../support/example-networks.js';
import { bundleForPage } from '../support/page-bundle.js';

await ht.init();
const tiny = expectedOf('tiny');
const heard = tiny['tiny-whisper'];
const english = await recording('english');

afterAll(() => expect(ht.memory().totalCount).toBe(0));

test.each(['tiny-resnet', 'tiny-bottleneck'])("%s gives timm's logits", async (name) => {
  const model = await ResNet.load(examplePath(name), { dtype: 'float32' });
  expect((await logitErrors(model, tiny[name])).logits).toBeLessThan(1e-5);
  model.dispose();
});

describe('Whisper', () => {
  let model;
  beforeAll(async () => {
    model = await Whisper.load(examplePath('tiny-whisper'));
  });
  afterAll(() => model.dispose());

  test.each(['english', 'spanish', 'long'])(
    "gives transformers' spectrogram and tokens for the %s recording",
    async (name) => {
      const sound = await recording(name, heard.repeats);
      expect(spectrogramError(model, sound, heard[name])).toBeLessThan(1e-4);
      expect([...model.transcribe(...sound)]).toEqual(heard[name].pieces);
    },
  );

  test('hears the mean of the channels, and skips silence', () => {
    const [[samples], rate] = english;
    const silence = new Float32Array(samples.length);
    expect([...model.transcribe([silence, samples.map((value) => 2 * value)], rate)]).toEqual(
      heard.english.pieces,
    );
    expect([...model.transcribe([new Float32Array(9 * rate)], rate)]).toEqual([]);
  });

  test('takes a language, and a single sample', () => {
    const [piece] = model.transcribe([Float32Array.of(0.5)], 96000, { language: 'de' });
    expect(piece).toMatchObject({ start: 0, end: 1 / 96000, language: 'de' });
  });

  test('holds its matrices in blocks if asked', async () => {
    const small = await Whisper.load(examplePath('tiny-whisper'), { weights: 'q8_0' });
    expect(small.numBytes).toBeLessThan(0.8 * model.numBytes);
    expect([...small.transcribe(...english)][0].tokens.slice(0, 3)).toEqual(
      heard.english.pieces[0].tokens.slice(0, 3),
    );
    small.dispose();
  });
});

async function runJob(rate) {
  const { ht, ResNet, Whisper } = await import('/job.js');
  const folder = '/tests/fixtures/examples';
  const bitmap = await createImageBitmap(await (await fetch(`${folder}/picture.png`)).blob());
  const canvas = new OffscreenCanvas(bitmap.width, bitmap.height).getContext('2d');
  canvas.drawImage(bitmap, 0, 0);
  const resnet = await ResNet.load(`${folder}/tiny-resnet`, { dtype: 'float32' });
  const pixels = canvas.getImageData(0, 0, bitmap.width, bitmap.height);
  const logits = ht.scope(() => resnet.logits(resnet.prepare(pixels)).toArray());

  const file = await (await fetch(`${folder}/english.wav`)).arrayBuffer();
  const sound = await new OfflineAudioContext(1, 1, rate).decodeAudioData(file);
  const whisper = await Whisper.load(`${folder}/tiny-whisper`);
  return { logits, pieces: [...whisper.transcribe([sound.getChannelData(0)], sound.sampleRate)] };
}

describeInChromium('in a page', () => {
  test('both take what the browser decodes', async () => {
    const job = `export * as ht from 'halftensor';
      export * from './examples/networks/resnet.js'; export * from './examples/networks/whisper.js';`;
    const server = await serve({ routes: { '/': '<!doctype html>', '/job.js': await bundleForPage(job) } });
    const browser = await launchChromium();
    try {
      const { page, errors } = await openPage(browser, server.url);
      const { logits, pieces } = await page.evaluate(runJob, english[1]);
      expect(logits).toEqual(tiny['tiny-resnet'].logits.map((value) => expect.closeTo(value, 4)));
      expect({ pieces, errors }).toEqual({ pieces: heard.english.pieces, errors: [] });
    } finally {
      await browser.close();
      await server.close();
    }
  });
});
