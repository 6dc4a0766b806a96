// Runs every `js` block of the manual in Node, and every `js browser` block in Chromium.
// What a block prints must be what the comments of its `console.log` lines show.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { currentNode } from '../../scripts/lib/toolchain.js';
import { describeInChromium, launchChromium, openPage, repository, serve } from '../support/browser.js';
import { execute } from '../support/child.js';
import { WITHOUT_HUB, serveHub, standInForHub } from '../support/hub.js';
import { bundleForPage } from '../support/page-bundle.js';
import { provideModels } from './models.js';
import { pages } from './pages.js';

const blocks = pages.flatMap((page) => {
  const text = readFileSync(page, 'utf8');
  return [...text.matchAll(/^( *)```(.*)\n([^]*?)^\1```$/gm)].map(({ 2: label, 3: source, index }) => ({
    place: `${page}:${text.slice(0, index).split('\n').length}`,
    label,
    source,
  }));
});
const labelled = (label) => blocks.filter((block) => block.label === label).map((b) => [b.place, b.source]);

const oneLine = (text) => text.replace(/\s+/g, ' ').trim();

/**
 * The comment at the end of each `console.log` line, or the comment lines under it. `…` stands for any word.
 * `process.stdout.write` is for what a language model says, which may be anything.
 */
function shownOutput(source) {
  const printing = /console\.log\(.*?\);( \/\/.*|(?:\n *\/\/.*)*)$/gm;
  const stretches = source.split('process.stdout.write(').map((stretch) => {
    const comments = [...stretch.matchAll(printing)].map(([, text]) => text);
    const shown = oneLine(comments.join('\n').replace(/^ *\/\//gm, ''));
    return shown.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('…', '\\S+');
  });
  return new RegExp(`^${stretches.join('.+')}$`);
}

const hub = await serveHub();
afterAll(() => hub.close());

test('no sample escapes these tests by its label', () => {
  const isUnrun = ({ label }) =>
    /^(js\b|[mc]js|javascript|ts|typescript|$)/.test(label) && !/^js( browser)?$/.test(label);
  expect(blocks.filter(isUnrun).map(({ place, label }) => `${place} \`\`\`${label}`)).toEqual([]);
});

describe('in Node', () => {
  // The samples see the package by its name, and the development dependencies one folder further up.
  const scratch = mkdtempSync(join(tmpdir(), 'halftensor-samples-'));
  const project = join(scratch, 'project');
  mkdirSync(join(project, 'node_modules'), { recursive: true });
  symlinkSync(repository, join(project, 'node_modules/halftensor'));
  symlinkSync(join(repository, 'node_modules'), join(scratch, 'node_modules'));
  afterAll(() => rmSync(scratch, { recursive: true }));

  test.each(labelled('js'))('%s', async (_, source) => {
    const script = join(project, 'sample.mjs');
    writeFileSync(script, source);
    // As a user's shell would: with no options of ours, and no colours in a pipe.
    const env = { ...process.env, NODE_OPTIONS: '', FORCE_COLOR: undefined };
    Object.assign(env, {
      HF_ENDPOINT: hub.url,
      HF_HOME: mkdtempSync(join(project, 'cache-')),
      HF_HUB_OFFLINE: '',
    });
    const cwd = mkdtempSync(join(project, 'work-'));
    provideModels(source, hub);
    const { stdout, stderr } = await execute(currentNode(), [script], { cwd, env });
    expect(stderr).toBe('');
    expect(oneLine(stdout)).toMatch(shownOutput(source));
  });
});

describeInChromium('in a page', () => {
  test.each(labelled('js browser'))('%s', async (_, source) => {
    const routes = { '/': '<!doctype html><body>', '/sample.js': await bundleForPage(source) };
    provideModels(source, hub);
    const server = await serve({ routes });
    const browser = await launchChromium({ args: ['--enable-unsafe-webgpu', WITHOUT_HUB] });
    try {
      const { page, errors } = await openPage(browser, server.url);
      await standInForHub(page, hub);
      const printed = [];
      page.on('console', (message) => message.type() === 'log' && printed.push(message.text()));
      await page.evaluate("import('/sample.js').then(() => {})");
      expect(errors).toEqual([]);
      expect(oneLine(printed.join('\n'))).toMatch(shownOutput(source));
    } finally {
      await browser.close();
      await server.close();
    }
  });
});
