// The main flows in Firefox and WebKit. No driver is attached to those, so a script works the page in a frame.
import { describeIn } from '../support/browser.js';
import { browserSession } from '../support/engines.js';
import { readFileSync } from 'node:fs';
import { reference } from '../node/models/support.js';
import { examplePath } from '../support/example-networks.js';
import { CLASSES, SPEECH, TRANSCRIPT } from './expected.js';
import { isInView, layoutFaults } from './layout.js';
import { buildSite, PATH } from './site.js';

const { conversation, maxTokens } = reference('decoders');

async function visit({ path, width, finger, messages, maxTokens }) {
  const { isInView, layoutFaults } = await import('/layout.js');
  const frame = Object.assign(document.createElement('iframe'), { width, height: 720, src: path });
  const faults = [];
  const find = (selector) => frame.contentDocument.querySelector(selector);
  const texts = (selector) =>
    [...frame.contentDocument.querySelectorAll(selector)].map((each) => each.textContent);
  async function load(start) {
    await new Promise((resolve) => ((frame.onload = resolve), start()));
    frame.contentWindow.addEventListener('error', ({ message }) => faults.push(message));
    frame.contentWindow.addEventListener('unhandledrejection', ({ reason }) => faults.push(String(reason)));
    frame.contentWindow.confirm = () => true;
  }
  async function shown(selector, text = '') {
    for (
      const start = Date.now();
      !find(selector)?.checkVisibility() || !find(selector).textContent.includes(text);
    ) {
      if (Date.now() - start > 90_000)
        throw new Error(`${selector} never shows "${text}": ${texts('.status p, .status details')}`);
      await new Promise((resume) => setTimeout(resume, 20));
    }
    return find(selector).textContent;
  }
  async function seen(selector, text) {
    const content = await shown(selector, text);
    if (!isInView(find(selector))) faults.push(`${selector} is out of view`);
    faults.push(...layoutFaults(frame.contentDocument, finger));
    return content;
  }
  const tell = (selector, property, value) => {
    find(selector)[property] = value;
    for (const type of ['input', 'change']) find(selector).dispatchEvent(new Event(type, { bubbles: true }));
  };
  const set = (selector, value) => tell(selector, 'value', value);
  async function choose(selector, url) {
    const transfer = new DataTransfer();
    transfer.items.add(new File([await (await fetch(url)).arrayBuffer()], url.slice(-9)));
    tell(selector, 'files', transfer.files);
  }
  async function goTo(part) {
    find(`[href="#${part}"]`).click();
    await shown(`[data-part=${part}]`);
    if (frame.contentWindow.scrollY !== 0) faults.push(`${part} does not open at its top`);
  }
  await load(() => document.body.append(frame));
  const found = { isIsolated: frame.contentWindow.crossOriginIsolated };

  await choose('#inspect-file', '/page.png');
  await seen('#inspect-status[data-state=failed] p');
  find('#inspect-sample').click();
  await shown('#tensor-figures');
  find('#tensor-list > :nth-child(2) .pick').click();
  await seen('#tensor-figures', '147,456');
  set('#convert-target', 'q4_0');
  find('#convert').click();
  await seen('#convert-result');
  await choose('#inspect-file', find('#convert-save').href);
  await shown('#file-summary', 'gguf');
  found.tensor = texts('#tensor-list > :nth-child(2) small');

  await goTo('search');
  set('#text-input', 'Dr. Lee prefers trains. It rained.');
  set('#text-query', 'It rained.');
  find('#text-form .primary').click();
  await seen('#text-matches');
  await load(() => frame.contentWindow.location.reload());
  await shown('#text-matches');
  found.passages = texts('#text-matches span').sort();
  found.newlyEmbedded = texts('#text-figures dd')[1];
  set('#vector-count', '10000');
  find('#vector-form .primary').click();
  await shown('#vector-matches', 'Vector 42');
  await seen('#vector-table');
  found.recall = texts('#vector-rows td:last-child')[0];

  await goTo('generate');
  set('#weights', '');
  set('#max-tokens', maxTokens);
  for (const [index, message] of messages.entries()) {
    set('#prompt', message);
    find('#generate-form .primary').click();
    await seen(`.turn:nth-child(${index + 1})[aria-busy=false] > :last-child`);
  }
  found.answers = texts('.answer');

  await goTo('media');
  await choose('#speech-file', '/talk.wav');
  await shown('#speech-figures', 'English');
  found.transcript = await seen('#transcript span');
  await choose('#picture-file', '/page.png');
  await seen('#classes', '%');
  found.classes = texts('#classes li').map((text) => [text[0], parseFloat(text.slice(1))]);

  await goTo('precision');
  set('#number', '1e400');
  await seen('[data-dtype=float16]', 'overflow');

  await goTo('storage');
  await shown('#stored', 'ResNet');
  found.stored = texts('#stored b').sort();
  find('#clear-all').click();
  await seen('#stored-total', 'Nothing is stored.');
  return { ...found, faults };
}

for (const engine of ['Firefox', 'WebKitGTK']) {
  describeIn(engine, `The demo page in ${engine}`, () => {
    const session = browserSession(engine);
    let site;
    beforeAll(async () => void (site = await buildSite()));
    afterAll(() => Promise.all([session.close(), site.close()]));

    test.each([
      { width: 1100, finger: 24, isolated: true },
      { width: 390, finger: 44, isolated: false },
    ])('works $width pixels wide (isolated: $isolated)', async ({ isolated, ...screen }) => {
      const turns = conversation.slice(0, 2);
      const found = await session.run(visit, {
        root: site.root,
        isolated,
        input: { ...screen, path: PATH, messages: turns.map(({ message }) => message), maxTokens },
        routes: {
          '/layout.js': `export ${isInView}\nexport ${layoutFaults}`,
          '/talk.wav': SPEECH,
          '/page.png': readFileSync(examplePath('picture.png')),
        },
      });
      expect(found).toEqual({
        isIsolated: isolated,
        tensor: ['q4_0 [384, 384]', '82.9 kB'],
        passages: ['Dr. Lee prefers trains.', 'It rained.'],
        newlyEmbedded: '0',
        recall: '100%',
        answers: turns.map(({ text }) => text),
        transcript: TRANSCRIPT,
        classes: CLASSES,
        stored: ['MiniLM', 'ResNet-18', 'Search', 'SmolLM2-135M', 'Whisper tiny'],
        faults: [],
      });
      expect(site.hub.cdn.requests.splice(0).length).toBeGreaterThanOrEqual(4);
    });
  });
}
