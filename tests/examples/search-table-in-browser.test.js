import { describeInChromium, launchChromium, openPage, serve } from '../support/browser.js';
import { bundleForPage } from '../support/page-bundle.js';

async function runJob() {
  const { ht, compareDTypes, generateTable } = await import('/job.js');
  await ht.init();
  const embeddings = generateTable(10_000, 96);
  const rows = embeddings.toArray();
  const file = await ht.toBlob({ embeddings });
  embeddings.dispose();

  const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
  const cosines = rows.map((row) => dot(row, rows[7]) / Math.sqrt(dot(row, row) * dot(rows[7], rows[7])));
  return {
    results: await compareDTypes(file, 'embeddings', 7),
    cosines,
    isolated: crossOriginIsolated,
    threads: ht.features().threads,
    left: ht.memory().totalCount,
  };
}

describeInChromium('searching a table in three dtypes', () => {
  test('finds what plain JavaScript does, on a page without COOP and COEP', async () => {
    const job = `export * as ht from 'halftensor'; export * from './examples/search/compare-dtypes.js';`;
    const server = await serve({ routes: { '/': '<!doctype html>', '/job.js': await bundleForPage(job) } });
    const browser = await launchChromium();
    try {
      const { page, errors } = await openPage(browser, server.url);
      const { results, cosines, ...state } = await page.evaluate(runJob);
      expect({ ...state, errors }).toEqual({ isolated: false, threads: 1, left: 0, errors: [] });
      expect(results.map(({ bytes }) => bytes)).toEqual([3_840_000, 1_920_000, 1_920_000]);

      const best = [...cosines.keys()].sort((a, b) => cosines[b] - cosines[a]).slice(0, 10);
      expect(results[0].nearest).toEqual(best);
      // Rounding both vectors moves a cosine by less than two units of roundoff.
      const tolerances = { float32: 1e-6, float16: 2 ** -10, bfloat16: 2 ** -7 };
      for (const { dtype, nearest, scores } of results) {
        nearest.forEach((row, rank) => {
          expect(Math.abs(scores[rank] - cosines[row])).toBeLessThan(tolerances[dtype]);
          expect(Math.abs(scores[rank] - cosines[best[rank]])).toBeLessThan(tolerances[dtype]);
        });
      }
    } finally {
      await browser.close();
      await server.close();
    }
  });
});
