// What a browser adds to a request: its cache, preflights, and redirects that a page cannot see.
import { inTurn, ranged, reset, tensors, withHeaders, withServer } from '../../node/files/servers.js';
import { describeInEachEngine } from '../../support/browser.js';

const firstOf = (row) => tensors.second.getFloat(row, 0);

/** The first value of each of `rows`, read all at once, or of the last row of the whole file. */
async function read({ url, rows, headers }) {
  const ht = await import('/dist/web.js');
  await ht.init();
  try {
    if (!rows) return (await ht.load(url)).get('second').getFloat(-1, 0);
    const file = await ht.open(url, { headers });
    const found = await Promise.all(rows.map((row) => file.read('second', { rows: [row, row + 1] })));
    await file.close();
    return found.map((tensor) => tensor.getFloat(0, 0));
  } catch (error) {
    return `${error.code} ${error.message}`;
  }
}

describeInEachEngine('requests', (_, inPage) => {
  const readFrom = (url, input) => inPage(read, { input: { url: `${url}safetensors`, ...input } });

  test('for 24 rows go side by side', () => {
    const CACHEABLE = { ETag: '"1"', 'Cache-Control': 'max-age=600', 'Accept-Ranges': 'bytes' };
    const cacheable = (request, body) => withHeaders(ranged(request, body), CACHEABLE);
    // No row is sent until four have been asked for, so reads that took turns would never end.
    const held = [];
    let asked = 0;
    const together = (request, body, response) => {
      const reply = cacheable(request, body);
      held.push(() => response.writeHead(reply.status, reply.headers).end(reply.body));
      if (++asked >= 4) for (const send of held.splice(0)) send();
    };
    const rows = Array.from({ length: 24 }, (_, at) => 80 * at);
    return withServer(inTurn(cacheable, together), async (url) => {
      expect(await readFrom(url, { rows })).toEqual(rows.map(firstOf));
    });
  });

  test('keep to Range after a reset, and after a cut in the first reply', () => {
    const cut = (request, body) => ({ ...ranged(request, body), cutAt: 1000 });
    return withServer(inTurn(reset, cut, ranged), async (url, log) => {
      expect(await readFrom(url, { rows: [1990] })).toEqual([firstOf(1990)]);
      expect(log.at(-1).bytes).toBe(2000);
    });
  });

  test('resume a download from another origin', () => {
    // A browser drops what the page has not read yet, so the page says when to cut.
    async function load(url) {
      const ht = await import('/dist/web.js');
      await ht.init();
      let cutting;
      const onProgress = ({ loaded }) => loaded > 3e6 && (cutting ??= fetch(`${url}cut`));
      return (await ht.load(`${url}safetensors`, { onProgress })).get('second').getFloat(-1, 0);
    }
    let download;
    const begin = (_, body, response) => {
      download = response.writeHead(200, { 'Content-Length': body.length });
      download.write(body.subarray(0, 5e6));
    };
    const cut = () => (download.destroy(), { body: '' });
    return withServer(inTurn(begin, cut, ranged), async (url, log) => {
      expect(await inPage(load, { input: url })).toBe(firstOf(1999));
      expect(log.reduce((sum, { bytes }) => sum + bytes, 0)).toBeLessThan(3.1e6);
    });
  });

  test("see that another origin's shard has changed between its header and its data", () => {
    const dated = (time) => (request, body) =>
      withHeaders(ranged(request, body), { 'Last-Modified': new Date(time).toUTCString() });
    const index = () => ({
      body: JSON.stringify({ weight_map: { first: 'safetensors', second: 'safetensors' } }),
    });
    return withServer(inTurn(index, dated(1e12), dated(1.5e12)), async (url) => {
      expect(await inPage(read, { input: { url: `${url}index` } })).toMatch(/^IO .*changed on the server/);
    });
  });

  test("see a change by another origin's date, though its ETag is hidden", () => {
    const version = (time) => (request, body) =>
      withHeaders(ranged(request, body), {
        ETag: `W/"${time}"`,
        'Last-Modified': new Date(time).toUTCString(),
      });
    return withServer(inTurn(version(1e12), version(1.5e12)), async (url) => {
      expect(await readFrom(url, { rows: [5] })).toMatch(/^IO .*changed on the server/);
    });
  });

  test('follow a redirect at the start only, and take no token along', () => {
    const [hub, store] = [[], []];
    const allowing = (seen, answer) => (request, body) => {
      if (request.method === 'OPTIONS') {
        return { status: 204, headers: { 'Access-Control-Allow-Headers': 'authorization, range' }, body: '' };
      }
      seen.push(request.headers.authorization);
      return answer(request, body);
    };
    return withServer(allowing(store, ranged), (storeUrl) => {
      const redirect = () => ({ status: 302, headers: { Location: `${storeUrl}safetensors` }, body: '' });
      return withServer(allowing(hub, redirect), async (url) => {
        const rows = [5, 900, 1500];
        expect(await readFrom(url, { rows, headers: { Authorization: 'secret' } })).toEqual(
          rows.map(firstOf),
        );
        // The first finds that there is a redirect, and the second lets the browser follow it.
        expect([hub, store]).toEqual([['secret', 'secret'], Array(4).fill(undefined)]);
      });
    });
  });
});
