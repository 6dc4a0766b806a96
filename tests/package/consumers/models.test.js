// `halftensor/models` from the tarball, with tiny models under the names that the program gives.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { currentNode, oldestNode } from '../../../scripts/lib/toolchain.js';
import { describeInChromium, launchChromium, repository } from '../../support/browser.js';
import { WITHOUT_HUB, filesOf, fixturePath, serveHub, standInForHub } from '../../support/hub.js';
import { describeInVite, pageWith } from './pages.js';
import { projectWithTarball, scratchProject, tools } from './project.js';

const IMPORT = "import { loadEmbedder, loadLanguageModel } from 'halftensor/models';";
const SAMPLE = `
  using embedder = await loadEmbedder('sentence-transformers/all-MiniLM-L6-v2', { weights: 'q8_0' });
  using vectors = await embedder.embed(['A kettle.', 'Bread and apples.']);

  using model = await loadLanguageModel('./smollm2-q4_0.gguf');
  for await (const { text } of model.generate([{ role: 'user', content: 'Why is the sky blue?' }])) process.stdout.write(text);
`;
/** The main entry must take the vectors as its own. */
const REPORT = 'process.stdout.write(`\\n${vectors.shape} ${ht.concat([vectors, vectors]).sum().size}`);';
const program = `import * as ht from 'halftensor'; ${IMPORT} ${SAMPLE} ${REPORT}`;
/** For a Node with no `using`, and for a format with no `await` at its top. */
const plainBody = `(async () => { ${SAMPLE.replaceAll('using', 'const')} ${REPORT} })();`;
const PRINTED = /^[^]+\n2,32 1$/;

const gguf = readFileSync(fixturePath('tiny-llama.gguf'));
const project = await projectWithTarball();
project.write({ 'smollm2-q4_0.gguf': gguf });
const hub = await serveHub();
hub.publish('sentence-transformers/all-MiniLM-L6-v2', filesOf('tiny-bert'));
afterAll(() => hub.close());
const env = { ...project.env, HF_ENDPOINT: hub.url, HF_HOME: join(project.folder, 'cache'), HF_TOKEN: '' };

describe('in Node', () => {
  async function expectToRun(node, name, source, place = project) {
    place.write({ [name]: source });
    expect(await place.run(node, [name], { env })).toEqual({
      stdout: expect.stringMatching(PRINTED),
      stderr: '',
    });
  }

  test('as written', () => expectToRun(currentNode(), 'main.mjs', program));

  test('by require, on Node 20', () => {
    const imports = `const ht = require('halftensor'), { loadEmbedder, loadLanguageModel } = require('halftensor/models');`;
    return expectToRun(oldestNode(), 'main.cjs', imports + plainBody);
  });

  const deployment = scratchProject();

  test.each(['cjs', 'esm'])('in a server that is bundled as %s', async (format) => {
    project.write({ 'server.js': `import * as ht from 'halftensor'; ${IMPORT} ${plainBody}` });
    const args = ['server.js', '--bundle', '--platform=node', `--format=${format}`];
    const { stdout } = await project.run(join(repository, 'node_modules/.bin/esbuild'), args, {
      maxBuffer: Infinity,
    });
    deployment.write({ 'smollm2-q4_0.gguf': gguf });
    await expectToRun(oldestNode(), format === 'cjs' ? 'server.cjs' : 'server.mjs', stdout, deployment);
  });

  test("in Jest's jsdom, from a file", async () => {
    project.write({
      'jsdom.cjs': `test('load', async () => {
        const model = await require('halftensor/models').loadEmbedder(${JSON.stringify(fixturePath('tiny-bert'))});
        expect(await model.embed('A kettle.')).toBeInstanceOf(require('halftensor').Tensor);
      });`,
    });
    const config = { testEnvironment: join(tools, 'jest-environment-jsdom'), testMatch: ['**/jsdom.cjs'] };
    const args = [
      join(repository, 'node_modules/jest/bin/jest.js'),
      '--json',
      `--config=${JSON.stringify(config)}`,
    ];
    expect(JSON.parse((await project.run(oldestNode(), args)).stdout)).toMatchObject({ numPassedTests: 1 });
  });
});

describeInChromium("in a Vite app's Worker", () => {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium({ args: [WITHOUT_HUB] });
    project.write({
      'index.html': pageWith('./main.js'),
      // A relative URL starts from the Worker's script, which a build puts in assets/.
      'public/assets/smollm2-q4_0.gguf': gguf,
      'worker.js': `
        let printed = '';
        const process = { stdout: { write: (text) => (printed += text) } };
        import * as ht from 'halftensor'; ${IMPORT}
        async function run() { ${SAMPLE} ${REPORT} }
        run().then(() => printed, String).then(postMessage);`,
      'main.js': `
        const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
        worker.onmessage = worker.onerror = (event) => (window.outcome = event.data ?? event.message ?? 'failed');`,
    });
  });
  afterAll(() => browser.close());

  async function expectToRun(url) {
    const page = await browser.newPage();
    await standInForHub(page, hub);
    await page.goto(url);
    const outcome = await page.waitForFunction('window.outcome', null, { timeout: 60_000 });
    expect(await outcome.jsonValue()).toMatch(PRINTED);
    await page.close();
  }

  describeInVite(project, expectToRun);
});
