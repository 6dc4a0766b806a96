import * as ht from 'halftensor';
import { describeFile, describeLoaded, expected, expectError, failureOf } from '../../api/files/support.js';
import { expectRows, LARGE, ranged, reset, SERVERS, tensors, withServer } from './servers.js';

describe.each(Object.entries(SERVERS))('a server that %s', (_, answer) => {
  test.each([
    'safetensors/dtypes.safetensors',
    'npy/fortran.npy',
    'npz/deflated.npz',
    'sharded/model.safetensors.index.json',
  ])('serves %s', (name) =>
    withServer(answer, async (url) => {
      expect(await describeFile(url + name)).toEqual(expected[name]);
      expect(describeLoaded(await ht.load(new URL(name, url)))).toEqual(expected[name]);
      expect(describeLoaded(await ht.load(await fetch(url + name)))).toEqual(expected[name]);
    }),
  );

  test.each(Object.keys(LARGE))('serves rows of a large %s file, in any order and at once', (name) =>
    withServer(answer, async (url) => {
      const file = await ht.open(url + name);
      await expectRows(file, 'second', 1990, 2000);
      await expectRows(file, 'second', 3, 700);
      await Promise.all([5, 1500, 900].map((row) => expectRows(file, 'second', row, row + 9)));
      await file.close();
    }),
  );

  test.each(Object.keys(LARGE))('serves a whole %s file in one request, with progress', (name) =>
    withServer(answer, async (url, log) => {
      const reports = [];
      const loaded = await ht.load(url + name, { onProgress: (report) => reports.push(report) });
      expect(loaded.get('second').equals(tensors.second)).toBe(true);
      loaded.dispose();
      expect(log.map(({ range }) => range)).toEqual([undefined]);
      expect(reports.at(-1)).toEqual({ loaded: LARGE[name].length, total: LARGE[name].length });
    }),
  );
});

describe('what is fetched', () => {
  test.each(Object.keys(LARGE))('open takes only the headers of a %s file', (name) =>
    withServer(ranged, async (url, log) => {
      await (await ht.open(url + name)).close();
      expect(log.reduce((sum, { bytes }) => sum + bytes, 0)).toBeLessThan(140_000);
    }),
  );

  test.each(['safetensors', 'npz'])('read takes only the rows of a %s file', (name) =>
    withServer(ranged, async (url, log) => {
      const file = await ht.open(url + name);
      log.length = 0;
      await expectRows(file, 'second', 100, 110);
      await file.close();
      expect(log.map(({ bytes }) => bytes)).toEqual([10 * 500 * 4]);
    }),
  );

  test('reads in order share one download when the server ignores Range', () =>
    withServer(SERVERS['ignores Range'], async (url, log) => {
      const file = await ht.open(`${url}safetensors`);
      for (const row of [0, 10, 500]) await expectRows(file, 'second', row, row + 10);
      await file.close();
      expect(log).toHaveLength(1);
    }));
});

describe('a failing server', () => {
  test('a 404 is named, without the query', () =>
    withServer(
      () => ({ status: 404, body: '<html>' }),
      (url) => expectError(() => ht.load(`${url}npz?token=secret`), 'IO', /\/npz": HTTP 404 Not Found$/),
    ));

  test('a dropped connection is an IO error', () =>
    withServer(reset, (url) => expectError(() => ht.open(`${url}npz`), 'IO', /cannot fetch/)));

  test('an escape in the name of a shard does not lead out of its folder', () => {
    const paths = [];
    const answer = (request) => {
      paths.push(request.url);
      return paths.length === 1 ? { body: '{"weight_map":{"a":"%2e%2e/x?y"}}' } : { status: 404, body: '' };
    };
    return withServer(answer, async (url) => {
      await expectError(() => ht.load(`${url}sharded/model.safetensors.index.json`), 'IO', /404/);
      expect(paths[1]).toBe('/sharded/%252e%252e/x%3Fy');
    });
  });

  const halfOf = (finish) => (_, body, response) => {
    response.writeHead(200, { 'Content-Length': body.length });
    response.write(body.subarray(0, body.length / 2), () => finish(response));
  };

  test.each(['safetensors', 'npz'])('a broken download of %s is named as truncated', (name) =>
    withServer(
      halfOf((response) => response.destroy()),
      (url) => expectError(() => ht.load(url + name), 'IO', /truncated after \d+ bytes/),
    ),
  );

  test.each([
    ['before', () => {}],
    ['within', halfOf(() => {})],
  ])('a stall %s the reply can be cancelled, which drops the connection', async (_, stall) => {
    const controller = new AbortController();
    let dropped;
    const answer = (request, body, response) => {
      dropped = new Promise((resolve) => response.on('close', resolve));
      setTimeout(() => controller.abort('stop'), 100);
      stall(request, body, response);
    };
    await withServer(answer, async (url) => {
      expect(await failureOf(() => ht.load(`${url}safetensors`, { signal: controller.signal }))).toBe('stop');
      await dropped;
    });
  });
});
