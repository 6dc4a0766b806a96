// SmolLM2's Q4_0 file in Chromium, against wllama.
import { createReadStream } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { engines, inBrowser } from '../../support/engines.js';
import { smollm2Gguf } from '../../support/real-models.js';
import { atLeast, heading, row } from '../table.js';

const TARGET = 8;

async function bundle(name) {
  const entryPoints = [fileURLToPath(new URL(name, import.meta.url))];
  const { outputFiles } = await build({ entryPoints, bundle: true, format: 'esm', write: false });
  return outputFiles[0].text;
}

export async function raceInBrowser() {
  if (!engines.Chromium.path) return heading('Chromium is not installed');
  const file = await smollm2Gguf('q4_0');
  const routes = {
    '/race.js': await bundle('browser-page.js'),
    // The library finds its binary beside the script that holds it.
    '/dist/bench-worker.js': await bundle('browser-worker.js'),
    '/model.gguf': (_, response) => createReadStream(file).pipe(response),
  };
  const columns = ['Prompt, tokens/s', 'Ratio', 'Target', 'Decoding, tokens/s', 'Ratio', 'Target'];
  heading("SmolLM2's Q4_0 file in Chromium", 'Library', 'Threads', ...columns);
  for (const threads of [1, 2]) {
    const inPage = async (threads) => (await import('/race.js')).race(threads);
    const results = await inBrowser('Chromium', inPage, {
      input: threads,
      routes,
      isolated: true,
      timeout: 900_000,
    });
    const [ours] = results;
    for (const entrant of results) {
      const cells = ['prompt', 'decoding'].flatMap((work) => {
        const [ratio, target] = entrant === ours ? ['', ''] : atLeast(ours[work] / entrant[work], TARGET);
        return [entrant[work].toFixed(1), ratio, threads === 1 ? target : ''];
      });
      row(entrant.name, threads, ...cells);
    }
  }
}
