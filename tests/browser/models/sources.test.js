// The sources that only a browser has.
import { reference, unpack } from '../../node/models/support.js';
import { describeInChromium, launchChromium, openPage, serve } from '../../support/browser.js';
import { WITHOUT_HUB, filesOf, fixturePath, serveHub, standInForHub } from '../../support/hub.js';

const [bert] = reference('tiny-bert');
const [llama] = reference('tiny-llama');
const BERT = unpack(bert.vector).map((value) => expect.closeTo(value, 4));
const FOLDER = 'tests/fixtures/models/tiny-bert';

const PAGE = `<!doctype html><input id="folder" type="file" webkitdirectory><input id="file" type="file">
  <script type="module">
    import { loadEmbedder, loadLanguageModel } from '/dist/models/web.js';
    window.embed = async (source, options) => {
      const model = await loadEmbedder(source, { weights: 'float32', ...options });
      return (await model.embed(${JSON.stringify(bert.text)})).toArray();
    };
    window.prompt = async (source) =>
      (await loadLanguageModel(source)).tokenize([{ role: 'user', content: ${JSON.stringify(llama.message)} }]);
  </script>`;

describeInChromium('a model in a page', () => {
  let browser, server, page;
  beforeAll(async () => {
    server = await serve({ routes: { '/': PAGE } });
    browser = await launchChromium({ args: [WITHOUT_HUB] });
    ({ page } = await openPage(browser, server.url));
  });
  afterAll(() => Promise.all([browser.close(), server.close()]));

  test.each([FOLDER, `./${FOLDER}/`, `/${FOLDER}`])('comes from the relative URL %s', async (url) => {
    expect(await page.evaluate(`embed('${url}')`)).toEqual(BERT);
  });

  test('comes from the hub by name, with a token', async () => {
    const hub = await serveHub();
    hub.publish('org/bert', filesOf('tiny-bert'));
    await standInForHub(page, hub);
    expect(await page.evaluate("embed('org/bert', { token: 'hf_a' })").finally(hub.close)).toEqual(BERT);
    expect(hub.requests[0].authorization).toBe('Bearer hf_a');
  });

  test('comes from a picked folder', async () => {
    await page.setInputFiles('#folder', fixturePath('tiny-bert'));
    expect(await page.evaluate('embed(folder.files)')).toEqual(BERT);
  });

  test.each(['file.files', 'file.files[0]', 'URL.createObjectURL(file.files[0])'])(
    'comes from a picked GGUF as %s',
    async (source) => {
      await page.setInputFiles('#file', fixturePath('tiny-llama.gguf'));
      expect(await page.evaluate(`prompt(${source})`)).toEqual(llama.prompt);
    },
  );

  test('comes from the handle of a directory or of a file', async () => {
    const paths = [
      ...Object.keys(filesOf('tiny-bert')).map((path) => `tiny-bert/${path}`),
      'tiny-llama.gguf',
    ];
    const outcome = await page.evaluate(async (paths) => {
      const root = await navigator.storage.getDirectory();
      for (const path of paths) {
        const parts = path.split('/');
        let folder = root;
        for (const name of parts.slice(0, -1))
          folder = await folder.getDirectoryHandle(name, { create: true });
        const file = await folder.getFileHandle(parts.at(-1), { create: true });
        await (await fetch(`/tests/fixtures/models/${path}`)).body.pipeTo(await file.createWritable());
      }
      return [
        await window.embed(await root.getDirectoryHandle('tiny-bert')),
        await window.prompt(root),
        await window.prompt(await root.getFileHandle('tiny-llama.gguf')),
      ];
    }, paths);
    expect(outcome).toEqual([BERT, llama.prompt, llama.prompt]);
  });
});
