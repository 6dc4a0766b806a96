import { readFileSync, writeFileSync } from 'node:fs';
import sharp from 'sharp';
import { fixturePath } from '../node/models/support.js';
import { examplePath } from '../support/example-networks.js';
import { describeDemo } from './demo.js';
import { CLASSES, SPEECH, TRANSCRIPT } from './expected.js';

async function expectClasses(demo) {
  await demo.seen('#picture-result');
  expect((await demo.rows('#classes li')).map(([name, share]) => [name, parseFloat(share)])).toEqual(CLASSES);
}

describeDemo('Media', (open, scratch) => {
  test("an audio file gets transformers' text, which goes when a wrong file follows", async () => {
    const demo = await open('media');
    writeFileSync(scratch('talk.wav'), SPEECH);
    await demo.drop('#speech-drop h2', scratch('talk.wav'));
    await demo.text('#speech-figures', 'LanguageEnglish');
    await demo.seen('#speech-result');
    expect(await demo.rows('#transcript li')).toEqual([['0:00', TRANSCRIPT]]);
    expect(await demo.layoutFaults()).toEqual([]);
    await demo.page.setInputFiles('#speech-file', examplePath('picture.png'));
    await demo.error('#speech-status', '“picture.png” has no sound that this browser can decode');
    expect(await demo.page.isHidden('#speech-result')).toBe(true);
  });

  test('a sound or a picture need not be given again after a download has failed', async () => {
    const demo = await open('media');
    for (const [tool, bytes, result] of [
      ['speech', SPEECH, TRANSCRIPT],
      ['picture', readFileSync(examplePath('picture.png')), CLASSES[0][0]],
    ]) {
      demo.hub.cdn.intercept = (_, response) => response.writeHead(403).end();
      await demo.choose(`#${tool}-file`, 'mine', bytes);
      await demo.error(`#${tool}-status`, 'could not be downloaded');
      demo.hub.cdn.intercept = undefined;
      await demo.press('Try again');
      await demo.seen(`#${tool}-result li`, result);
      expect(await demo.page.innerText(`#${tool}-status`)).toBe('');
    }
    demo.forgiveFailedRequests();
  });

  test('silence says so', async () => {
    const demo = await open('media');
    const wav = readFileSync(examplePath('english.wav'));
    await demo.choose('#speech-file', 'silent.wav', wav.fill(0, wav.indexOf('data') + 8));
    await demo.seen('#speech-status', 'No speech was heard');
  });

  test('a recording is transcribed, and the microphone is closed however it ends', async () => {
    const demo = await open('media', { permissions: ['microphone'] });
    await demo.page.evaluate(() => {
      const devices = navigator.mediaDevices;
      const getStream = devices.getUserMedia.bind(devices);
      devices.getUserMedia = async (wishes) => (window.microphone = await getStream(wishes));
    });
    await demo.pressAndCancel('Record', '#speech-status', '#speech-status', 'Recording');
    expect(await demo.page.evaluate('microphone.active')).toBe(false);
    await demo.press('Record');
    // Chromium's stand-in for a microphone beeps.
    await demo.seen('#speech-status', 'Recording, 0:01');
    await demo.press('Stop and transcribe');
    await demo.text('#speech-figures');
    await demo.seen('#speech-result', 'Your recording');
    expect(await demo.page.evaluate('microphone.active')).toBe(false);
  });

  test('a microphone that is refused gets what to do', async () => {
    const demo = await open('media', { permissions: [] });
    await demo.press('Record');
    await demo.error('#speech-status', "Allow that in the browser's settings");
    expect(await demo.text('#record')).toBe('Record');
  });

  test("a picture gets timm's probabilities, also one that is stored on its side", async () => {
    const demo = await open('media');
    await demo.page.setInputFiles('#picture-file', examplePath('picture.png'));
    await expectClasses(demo);
    await demo.page.setInputFiles('#picture-file', examplePath('english.wav'));
    await demo.error('#picture-status', '“english.wav” is not a picture that this browser can read');
    expect(await demo.page.isHidden('#picture-result')).toBe(true);
    const turned = sharp(examplePath('picture.png')).rotate(-90).withMetadata({ orientation: 6 });
    await demo.choose(
      '#picture-file',
      'photo.jpg',
      await turned.jpeg({ quality: 100, chromaSubsampling: '4:4:4' }).toBuffer(),
    );
    await expectClasses(demo);
  });

  test("each takes the visitor's own model, and names a wrong one", async () => {
    const demo = await open('media');
    for (const [tool, folder, file, kind] of [
      ['speech', 'tiny-whisper', 'english.wav', 'a speech model'],
      ['picture', 'tiny-resnet', 'picture.png', 'a picture model'],
    ]) {
      await demo.page.setInputFiles(`#${tool}-model input`, fixturePath('tiny-bert'));
      await demo.error(
        `#${tool}-status`,
        `“tiny-bert” is not ${kind} that this page can run. Choose the folder of`,
      );
      await demo.page.setInputFiles(`#${tool}-model input`, examplePath(folder));
      await demo.page.setInputFiles(`#${tool}-file`, examplePath(file));
      await demo.text(`#${tool}-result li`);
    }
    expect(demo.hub.requests).toEqual([]);
  });
});
