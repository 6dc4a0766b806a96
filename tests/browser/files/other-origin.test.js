// A page sees few of another origin's headers, and each engine treats a compressed range in its own way.
import { describeInEachEngine } from '../../support/browser.js';
import { LARGE, SERVERS, tensors, withServer } from '../../node/files/servers.js';

const ROWS = [1990, 3];
const wanted = [...ROWS, ROWS[0]].map((row) => tensors.second.get(row).toArray().slice(0, 3));

/** Reads single rows of each file, and then the whole of it. */
async function readAll({ urls, rows }) {
  const ht = await import('/dist/web.js');
  await ht.init();
  const start = (tensor, row) => ht.scope(() => tensor.get(row).toArray().slice(0, 3));
  async function read(url) {
    const file = await ht.open(url);
    const found = [];
    for (const row of rows) found.push(start(await file.read('second', { rows: [row, row + 1] }), 0));
    await file.close();
    return [...found, start((await ht.load(url)).get('second'), rows[0])];
  }
  const results = {};
  for (const [title, url] of urls) results[title] = await read(url).catch(String);
  return results;
}

/** Runs `use` with the title and URL of every file on every kind of server. */
function withAllServers([next, ...rest], use, urls = []) {
  if (!next) return use(urls);
  const [kind, answer] = next;
  return withServer(answer, (url) =>
    withAllServers(rest, use, [
      ...urls,
      ...Object.keys(LARGE).map((name) => [`${kind}: ${name}`, url + name]),
    ]),
  );
}

describeInEachEngine('a file on another origin', (_, inPage) => {
  test('is read from every kind of server', () =>
    withAllServers(Object.entries(SERVERS), async (urls) => {
      const results = await inPage(readAll, { input: { urls, rows: ROWS } });
      expect(results).toEqual(Object.fromEntries(urls.map(([title]) => [title, wanted])));
    }));
});
