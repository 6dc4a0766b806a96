// A test goes in the folder of what it tests. docs/development.md gives the rule in full.
import { readFileSync, readdirSync } from 'node:fs';
import { sourceFiles } from '../../scripts/lib/source-files.js';

const tests = sourceFiles('tests/*.test.js').map((path) => ({
  path,
  folder: path.split('/')[1],
  text: readFileSync(path, 'utf8'),
}));

const FOLDERS = ['api', 'node', 'browser', 'models', 'examples', 'demo', 'docs', 'package', 'repository'];

const misplaced = (isMisplaced) => tests.filter(isMisplaced).map(({ path }) => path);

test('the manual says what each folder is for', () => {
  const manual = readFileSync('docs/development.md', 'utf8');
  expect(readdirSync('tests').filter((name) => !manual.includes(`\`${name}/\``))).toEqual([]);
});

test('Jest tests are only in the folders for them', () => {
  expect(new Set(tests.map(({ folder }) => folder))).toEqual(new Set(FOLDERS));
});

test('a test of the library is in browser/ exactly if it starts a browser', () => {
  const startsBrowser = (text) => text.includes('/support/browser.js');
  const isLibrary = (folder) => ['api', 'node', 'browser'].includes(folder);
  expect(
    misplaced(({ folder, text }) => isLibrary(folder) && startsBrowser(text) !== (folder === 'browser')),
  ).toEqual([]);
});

test('a test of an example is in examples/, unless it needs a real model', () => {
  const usesExample = (text) => /['/]examples\/[\w/-]+\.js/.test(text);
  expect(
    misplaced(({ folder, text }) => !['examples', 'models'].includes(folder) && usesExample(text)),
  ).toEqual([]);
});
