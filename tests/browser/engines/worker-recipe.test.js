import { readFileSync } from 'node:fs';
import { describeInEachEngine } from '../../support/browser.js';
import { bundleForPage } from '../../support/page-bundle.js';

const [, workerSource, pageSource] =
  /^## In a Worker$.*?^```js browser\n(.*?)^```.*?<script type="module">(.*?)<\/script>/ms.exec(
    readFileSync('docs/install.md', 'utf8'),
  );

/** Runs the manual's page, and then asks for more through its `nearest`. */
async function useRecipe() {
  const printed = [];
  console.log = (value) => printed.push(value);
  const { nearest } = await import('/recipe.js');
  const queries = [
    [-1, 0.1],
    [1, 2, 3],
    [1, 0.1],
  ];
  const answers = await Promise.all(
    queries.map((query) => nearest(query).then(Array.from, ({ code }) => code)),
  );
  return { printed, answers };
}

describeInEachEngine("the manual's recipe for a Worker", (_engine, inPage) => {
  test.each([
    ['with', true],
    ['without', false],
  ])('answers each question, and survives a bad one, %s COOP and COEP', async (_, isolated) => {
    const routes = {
      '/recipe.js': `${pageSource}\nexport { nearest };`,
      '/worker.js': await bundleForPage(workerSource),
    };
    // The rows are [1, 0], [0, 1] and [0.6, 0.8].
    expect(await inPage(useRecipe, { routes, isolated })).toEqual({
      printed: ['1,2'],
      answers: [[1, 2], 'SHAPE', [0, 2]],
    });
  });
});
