// The race in Chromium and Firefox. Usage: node browsers.js [PATTERN]
import { engines, inBrowser } from '../../support/engines.js';
import { bundleForPage } from '../../support/page-bundle.js';
import { atMost, duration, heading, row } from '../table.js';

async function raceInPage(only) {
  const { race } = await import('/race.js');
  const results = [];
  const modules = `${location.origin}/tests/bench/peers/node_modules/`;
  for await (const result of race({ only, modules })) results.push(result);
  return results;
}

const routes = { '/race.js': await bundleForPage(`export { race } from './tests/bench/race.js';`) };
let inChromium;
for (const engine of ['Chromium', 'Firefox']) {
  if (!engines[engine].path) {
    heading(`${engine} is not installed`);
    continue;
  }
  // Isolation gives the page a precise clock.
  const results = await inBrowser(engine, raceInPage, {
    input: process.argv[2],
    routes,
    isolated: true,
    timeout: 900_000,
  });
  const comparison = inChromium ? ['Against Chromium', 'Limit'] : [];
  heading(`${engine}, one thread`, 'Work', 'halftensor', 'Fastest peer', 'Ratio', ...comparison);
  results.forEach(({ name, time, peers: [best] }, index) => {
    const behind = inChromium ? atMost(time / inChromium[index].time, 1.5) : [];
    row(
      name,
      duration(time),
      `${duration(best.time)}, ${best.peer}`,
      (best.time / time).toFixed(2),
      ...behind,
    );
  });
  inChromium ??= results;
}
