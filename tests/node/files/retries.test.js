import { jest } from '@jest/globals';
import * as ht from 'halftensor';
import { expectError, failureOf } from '../../api/files/support.js';
import {
  cutAt,
  expectRows,
  expectWhole,
  inTurn,
  LARGE,
  ranged,
  reset,
  SERVERS,
  withServer,
} from './servers.js';

const refusal = (status, headers) => () => ({ status, headers, body: '' });

describe('a passing failure', () => {
  test.each([
    ['a reset', [reset]],
    ['three resets', [reset, reset, reset]],
    ['a 429', [refusal(429, { 'Retry-After': '0' })]],
    ['a 502 and a 503', [refusal(502), refusal(503)]],
    ['a cut in the header', [cutAt(10)]],
  ])('such as %s leaves Range in use', (_, failures) =>
    withServer(inTurn(...failures, ranged), async (url, log) => {
      const file = await ht.open(`${url}safetensors`);
      log.length = 0;
      await expectRows(file, 'second', 1990, 2000);
      await file.close();
      expect(log.map(({ bytes }) => bytes)).toEqual([10 * 500 * 4]);
    }),
  );

  test.each(Object.keys(LARGE))('in a download of %s is resumed where it broke off', (name) =>
    withServer(inTurn(cutAt(3e6), ranged), async (url, log) => {
      await expectWhole(url + name);
      // What had arrived but was not yet read goes with the connection.
      expect(log.map(({ bytes }) => bytes < LARGE[name].length - 1e6)).toEqual([false, true]);
    }),
  );

  test.each(Object.entries(SERVERS))('is overcome on a server that %s', (_, answer) =>
    withServer(inTurn(cutAt(200_000, answer), reset, answer), (url) => expectWhole(`${url}safetensors`)),
  );

  test('is resumed by Range where the first reply had no length', () =>
    withServer(inTurn(cutAt(5e6, SERVERS['sends no length']), ranged), async (url, log) => {
      await expectWhole(`${url}safetensors`);
      expect(log.slice(1).reduce((sum, { bytes }) => sum + bytes, 0)).toBeLessThan(3e6);
    }));

  test('is overcome any number of times while the download gets on', () =>
    withServer(cutAt(800_000), async (url, log) => {
      await expectWhole(`${url}safetensors`);
      expect(log.length).toBeGreaterThan(7);
    }));

  test('such as a range that ends early, with no error, is resumed', () => {
    const short = (request, body) => {
      const reply = ranged(request, body);
      return { ...reply, body: reply.body.subarray(0, 100), chunked: true };
    };
    return withServer(inTurn(ranged, short, ranged), async (url) => {
      const file = await ht.open(`${url}safetensors`);
      await expectRows(file, 'second', 0, 10);
      await file.close();
    });
  });
});

// The clock is Jest's and the server is a function, so no test waits.
describe('over time', () => {
  const URL = 'http://localhost/a.safetensors';
  beforeEach(() => jest.useFakeTimers({ now: 0, doNotFake: ['nextTick', 'queueMicrotask'] }));
  afterEach(() => jest.useRealTimers());

  /** A `fetch` that answers as `answer` does, and notes the time of each request. */
  function fetchOf(answer, times = []) {
    return async (_, request) => {
      times.push(Date.now());
      const { body, ...reply } = await answer(request, LARGE.safetensors);
      return new Response(body, reply);
    };
  }

  /** Runs the clock until `promise` settles. */
  async function settled(promise) {
    let isSettled = false;
    void Promise.allSettled([promise]).then(() => (isSettled = true));
    while (!isSettled) await jest.advanceTimersByTimeAsync(50);
    return promise;
  }

  test.each([
    ['in seconds', { 'Retry-After': '7' }],
    ['as a date', { 'Retry-After': 'Thu, 01 Jan 1970 00:00:07 GMT' }],
    [
      "as a date by the server's clock",
      { 'Retry-After': 'Sat, 01 Jan 2000 00:00:07 GMT', Date: 'Sat, 01 Jan 2000 00:00:00 GMT' },
    ],
  ])('Retry-After is obeyed %s', async (_, headers) => {
    const times = [];
    await settled(expectWhole(URL, { fetch: fetchOf(inTurn(refusal(429, headers), ranged), times) }));
    expect(times).toEqual([0, 7000]);
  });

  const failing = () => new ReadableStream({ pull: (controller) => controller.error(new Error('cut')) });

  test.each([
    ['a 503', refusal(503), 503, 5],
    ['no reply', () => Promise.reject(new TypeError('failed')), undefined, 5],
    ['a reply that always breaks off', () => ({ body: failing() }), undefined, 5],
    ['a 404', refusal(404), 404, 1],
    ['a 401', refusal(401), 401, 1],
    ['a pause of an hour', refusal(429, { 'Retry-After': '3600' }), 429, 1],
  ])('%s ends in IO, with its status, after few tries', async (_, answer, status, tries) => {
    const times = [];
    const error = await settled(failureOf(() => ht.load(URL, { fetch: fetchOf(answer, times) })));
    expect([error.code, error.status, times.length]).toEqual(['IO', status, tries]);
  });

  test('a pause can be cancelled, and leaves no timer', async () => {
    const controller = new AbortController();
    const fetch = fetchOf(refusal(429, { 'Retry-After': '50' }));
    const failure = failureOf(() => ht.load(URL, { fetch, signal: controller.signal }));
    await jest.advanceTimersByTimeAsync(1000);
    controller.abort('stop');
    expect([await failure, jest.getTimerCount()]).toEqual(['stop', 0]);
  });

  const never = () => new Promise(() => {});

  test.each([
    ['before the reply', never],
    ['within the reply', (request, body) => ({ ...ranged(request, body), body: new ReadableStream() })],
    ['in a pause', refusal(429, { 'Retry-After': '50' })],
  ])('close ends the reads that are stalled %s', async (_, stall) => {
    const file = await ht.open(URL, { fetch: fetchOf(inTurn(ranged, stall)) });
    const reads = expectError(
      () => Promise.all([file.read('second'), file.read('second')]),
      'IO',
      /was closed/,
    );
    await settled(Promise.all([file.close(), reads]));
    expect([Date.now() < 3000, jest.getTimerCount()]).toEqual([true, 0]);
  });

  test('close ends the reads of a stalled Response, and cancels it', async () => {
    const cancel = jest.fn();
    const start = (controller) => controller.enqueue(LARGE.safetensors.slice(0, 1e5));
    const file = await ht.open(new Response(new ReadableStream({ start, cancel })));
    const reads = Promise.allSettled([file.read('first'), file.read('second')]);
    await settled(file.close());
    expect((await reads).map(({ reason }) => reason.code)).toEqual(['IO', 'IO']);
    expect(cancel).toHaveBeenCalled();
  });

  test('close waits for a read that is slow but gets on', async () => {
    const slow = async (request, body) => {
      await new Promise((resolve) => setTimeout(resolve, 1500));
      return ranged(request, body, { limit: 5000 });
    };
    const file = await ht.open(URL, { fetch: fetchOf(inTurn(ranged, slow)) });
    const reading = expectRows(file, 'second', 0, 10);
    await settled(file.close());
    expect(Date.now()).toBeGreaterThanOrEqual(6000);
    await reading;
  });
});
