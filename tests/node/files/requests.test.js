// Headers, redirects, and the secrets in both.
import { inspect } from 'node:util';
import * as ht from 'halftensor';
import { describeLoaded, expected, expectError, failureOf } from '../../api/files/support.js';
import { expectRows, expectWhole, ranged, reset, withServer } from './servers.js';

const INDEX = 'sharded/model.safetensors.index.json';
const HEADERS = { Authorization: 'Bearer secret', 'X-Api-Key': 'secret' };

const guarded = (isAllowed) => (request, body) =>
  isAllowed(request.headers) ? ranged(request, body) : { status: 401, body: '' };
const hasToken = (headers) => headers.authorization === 'Bearer secret' && headers['x-api-key'] === 'secret';
const redirectTo = (location) => ({ status: 302, headers: { Location: location }, body: '' });
const fetchWithToken = (url, init) =>
  fetch(url, { ...init, headers: { ...init.headers, Authorization: HEADERS.Authorization } });

describe('shards behind a token', () => {
  test.each([
    ['an object of headers', { headers: HEADERS }],
    ['Headers', { headers: new Headers(HEADERS) }],
    ['pairs', { headers: Object.entries(HEADERS) }],
    ['a fetch and headers', { fetch: fetchWithToken, headers: { 'X-Api-Key': 'secret' } }],
  ])('are read with %s', (_, options) =>
    withServer(guarded(hasToken), async (url) => {
      expect(describeLoaded(await ht.load(url + INDEX, options))).toEqual(expected[INDEX]);
      const response = await fetch(url + INDEX, { headers: HEADERS });
      expect(describeLoaded(await ht.load(response, options))).toEqual(expected[INDEX]);
      const file = await ht.open(url + INDEX, options);
      const both = [
        await file.read('steps'),
        await ht.loadTensor(url + INDEX, { name: 'steps', ...options }),
      ];
      await file.close();
      expect(both.map(({ shape }) => shape)).toEqual([[9], [9]]);
      for (const tensor of both) tensor.dispose();
    }),
  );

  test('give their status without it', () =>
    withServer(guarded(hasToken), async (url) => {
      for (const source of [url + INDEX, await fetch(url + INDEX)]) {
        expect(await failureOf(() => ht.load(source))).toMatchObject({ code: 'IO', status: 401 });
      }
    }));

  test("are read with a URL's user and password", () => {
    const wanted = `Basic ${Buffer.from('mé:p@ss').toString('base64')}`;
    return withServer(
      guarded(({ authorization }) => authorization === wanted),
      async (url) => {
        const loaded = await ht.load(url.replace('//', '//mé:p%40ss@') + INDEX);
        expect(describeLoaded(loaded)).toEqual(expected[INDEX]);
      },
    );
  });

  test.each([
    [{ headers: 'text' }, /headers must be/],
    [{ headers: { Range: 'bytes=5-' } }, /cannot hold Range/],
    [{ fetch: 1 }, /fetch must be a function/],
    [{ fetch: () => 'text' }, /must be a standard Response/],
  ])('refuse %j', (options, message) =>
    withServer(ranged, (url) => expectError(() => ht.load(url + INDEX, options), 'ARGUMENT', message)),
  );
});

describe('a redirect', () => {
  /** Runs `use` with a hub that signs URLs of a store on another origin. The store takes only the latest. */
  function withHub(use) {
    const store = { signature: 1, secrets: [] };
    const stored = (request, body) => {
      store.secrets.push(
        ...Object.keys(request.headers).filter((name) => /secret/.test(request.headers[name])),
      );
      return request.url.endsWith(`?${store.signature}`) ? ranged(request, body) : { status: 403, body: '' };
    };
    return withServer(stored, (storeUrl) =>
      withServer(
        (request) => redirectTo(`${storeUrl}${request.url.slice(1)}?${store.signature}`),
        (url, log) => use(url, log, store),
      ),
    );
  }

  test.each([[{}], [{ headers: HEADERS }]])(
    'is followed once, and again when it expires, with %j',
    (options) =>
      withHub(async (url, log, store) => {
        const file = await ht.open(`${url}safetensors`, options);
        for (const row of [1500, 5, 900]) await expectRows(file, 'second', row, row + 1);
        expect(log).toHaveLength(1);
        store.signature++;
        for (const row of [1500, 5, 900]) await expectRows(file, 'second', row, row + 1);
        expect(log).toHaveLength(2);
        await file.close();
      }),
  );

  test.each([
    ['headers', (url) => ht.load(url, { headers: HEADERS })],
    ['a fetch', (url) => ht.load(url, { fetch: fetchWithToken })],
  ])('to another origin takes no token from %s', (_, load) =>
    withHub(async (url, _log, store) => {
      expect(describeLoaded(await load(url + INDEX))).toEqual(expected[INDEX]);
      (await load(`${url}npz/deflated.npz`)).dispose();
      expect(store.secrets).toEqual([]);
    }),
  );

  test("to another origin takes no token to the shards beside a Response's index", () =>
    withHub(async (url, _log, store) => {
      const error = await failureOf(async () => ht.load(await fetch(url + INDEX), { headers: HEADERS }));
      expect([error.status, store.secrets]).toEqual([403, []]);
    }));

  test('within the origin keeps the token', () =>
    withServer(
      (request, body) =>
        request.url === '/moved' ? redirectTo('safetensors') : guarded(hasToken)(request, body),
      (url) => expectWhole(`${url}moved`, { headers: HEADERS }),
    ));

  test.each([
    ['in a circle', 'circle', /more than 20 times/],
    ['out of HTTP', 'data:,secret', /other than an HTTP URL$/],
  ])('%s is refused', (_, location, message) =>
    withServer(
      () => redirectTo(location),
      (url) => expectError(() => ht.load(`${url}circle`, { headers: HEADERS }), 'IO', message),
    ),
  );
});

describe('no password or token is anywhere in the error', () => {
  async function expectNoSecret(action) {
    const error = await failureOf(action);
    expect(error).toBeInstanceOf(ht.TensorError);
    expect(inspect(error, { depth: null, showHidden: true })).not.toMatch(/hush/);
    return error;
  }
  const withSecrets = (url) => `${url.replace('//', '//me:hush@')}npz?token=hush#hush`;

  test.each([
    ['a 404', () => ({ status: 404, body: '' })],
    ['the wrong file', () => ({ body: '<html>' })],
    ['a reset', reset],
    ['a redirect to a malformed URL', () => redirectTo('http://[?token=hush')],
  ])('of %s', (_, answer) => withServer(answer, (url) => expectNoSecret(() => ht.load(withSecrets(url)))));

  test("of a fetch that quotes its URL, whose failure's code is kept", async () => {
    const fetch = (url) => {
      const cause = Object.assign(new Error(`no route to ${url}`), { code: 'ENOROUTE', url });
      throw new Error(`GET ${url.slice(url.indexOf('/npz'))} failed`, { cause });
    };
    const error = await expectNoSecret(() => ht.load(withSecrets('http://localhost/'), { fetch }));
    expect([error.message, error.cause.cause.code]).toEqual([
      'load: cannot fetch "http://localhost/npz": no route to http://localhost/npz',
      'ENOROUTE',
    ]);
  });

  test.each(['http://me:hush@localhost:port/a?hush', 'http://me:hush#hush@localhost/a'])(
    'of the malformed %s',
    (url) => expectNoSecret(() => ht.open(url)),
  );

  test('of a scheme that cannot be fetched', () =>
    expectNoSecret(() => ht.open(withSecrets('s3://localhost/'))));

  test('of a header with a line break', () =>
    expectNoSecret(() => ht.open(new Blob(), { headers: { Authorization: 'Bearer hush\nhush' } })));

  test('of a save to a URL', () => expectNoSecret(() => ht.save(withSecrets('http://localhost/'), {})));
});
