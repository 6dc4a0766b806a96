// What is kept of a download: working offline, mending damage, and clearing.
import { mkdirSync, readFileSync, readdirSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import crc32 from 'crc-32';
import { clearModelCache, loadEmbedder, loadLanguageModel } from 'halftensor/models';
import { serveFiles, serveHub } from '../../support/hub.js';
import {
  BERT,
  MIB,
  QWEN,
  eachWithHub,
  expectBert,
  expectQwen,
  filesUnder,
  largeBert,
  rejectsWith,
} from './sources-support.js';
import { fixturePath, withModel } from './support.js';

const context = eachWithHub();
const cached = (pattern = /./) => filesUnder(context.home).filter((path) => pattern.test(path));
const site = async (files, options) => context.closing(await serveFiles((path) => files[path], options));

function flipLastBit(path) {
  const bytes = readFileSync(path);
  bytes[bytes.length - 1] ^= 1;
  writeFileSync(path, bytes);
}

test('a login page of no stated length is not kept as the start of the weights', async () => {
  const { cdn } = context.hub;
  cdn.intercept = (_, response) => response.writeHead(200).end('<!doctype html>Sign in');
  await rejectsWith(loadEmbedder('org/bert'), 'IO', /sent an HTML page for .*model\.safetensors/);
  cdn.intercept = undefined;
  await expectBert('org/bert');
  expect(cdn.sentBytes).toBe(BERT['model.safetensors'].length);
});

describe('a cached model', () => {
  test('costs one request', async () => {
    await expectBert('org/bert');
    context.hub.requests.length = 0;
    await expectBert('org/bert');
    expect(context.hub.requests).toHaveLength(1);
  });

  test.each([
    ['cannot be reached', (hub) => hub.goOffline()],
    ['is silent', (hub) => (hub.intercept = () => true)],
    ['limits requests', (hub) => (hub.intercept = (_, response) => response.writeHead(429).end())],
    ['is hidden by a login page', (hub) => (hub.intercept = (_, response) => response.end('<html>'))],
  ])('loads when the hub %s', async (_, spoil) => {
    await expectBert('org/bert');
    spoil(context.hub);
    await expectBert('org/bert');
  });

  test('is all that loads with HF_HUB_OFFLINE, which makes no request', async () => {
    const { hub } = context;
    hub.publish('org/q', { 'a.gguf': readFileSync(fixturePath(QWEN)), 'b.gguf': 'other' });
    await expectQwen('org/q', { file: 'a.gguf' });
    process.env.HF_HUB_OFFLINE = 'true';
    hub.requests.length = 0;
    await expectQwen('org/q', { file: 'a.gguf' });
    await rejectsWith(loadLanguageModel('org/q', { file: 'b.gguf' }), 'IO', /"b.gguf".*HF_HUB_OFFLINE/);
    await rejectsWith(loadEmbedder('org/bert'), 'IO', /"org\/bert".*HF_HUB_OFFLINE/);
    expect(hub.requests).toEqual([]);
  });

  test('stays until its next commit has loaded, and is then removed', async () => {
    const { hub } = context;
    await expectBert('org/bert');
    const before = cached(/safetensors/);
    hub.publish('org/bert', largeBert(8));
    hub.cdn.intercept = (_, response) => response.writeHead(403).end();
    await expect(loadEmbedder('org/bert')).rejects.toMatchObject({ status: 403 });
    hub.goOffline();
    await expectBert('org/bert');
    hub.intercept = hub.cdn.intercept = undefined;
    await expectBert('org/bert');
    expect(cached(/safetensors/)).toHaveLength(1);
    expect(cached(/safetensors/)).not.toEqual(before);
  });

  test('is joined by no more than one commit that failed to load', async () => {
    await expectBert('org/bert');
    for (const padding of [8, 16, 24]) {
      context.hub.publish('org/bert', largeBert(padding));
      const onProgress = ({ stage }) => {
        if (stage === 'load') throw new Error('stop');
      };
      await expect(loadEmbedder('org/bert', { onProgress })).rejects.toThrow('stop');
    }
    expect(cached(/safetensors/)).toHaveLength(2);
  });

  test('is not downloaded again if another release wrote its record', async () => {
    const { hub } = context;
    await expectBert('org/bert');
    const json = JSON.stringify({ version: 2, records: [{ other: 'form' }] });
    writeFileSync(cached(/snapshots$/)[0], `${crc32.buf(Buffer.from(json)) >>> 0}\n${json}`);
    hub.requests.length = 0;
    await expectBert('org/bert');
    expect(hub.requests).toHaveLength(1);
  });

  test('keeps its files for a revision that still has them', async () => {
    context.hub.publish('org/bert', BERT, 'v1');
    for (const revision of ['main', 'v1']) await expectBert('org/bert', { revision });
    context.hub.publish('org/bert', largeBert(8));
    await expectBert('org/bert');
    context.hub.goOffline();
    await expectBert('org/bert', { revision: 'v1' });
  });
});

describe('a model from a URL', () => {
  test('loads offline, with the files that were absent', async () => {
    const server = await site({ ...BERT, 'q.gguf': readFileSync(fixturePath(QWEN)) });
    for (let round = 0; round < 2; round++) {
      await expectBert(server.url);
      await expectQwen(`${server.url}/q.gguf`);
      server.goOffline();
    }
  });

  test.each([
    ['is not downloaded again while its tag holds', { tags: true }, false],
    ['is downloaded again if the server gives no tag or date', { tags: false }, true],
  ])('%s', async (_, options, isAgain) => {
    const server = await site(largeBert(MIB), options);
    await expectBert(server.url);
    server.sentBytes = 0;
    await expectBert(server.url);
    expect([server.sentBytes > MIB, cached(/safetensors/).length]).toEqual([isAgain, 1]);
  });

  test('follows a change of its last bytes', async () => {
    const weights = BERT['model.safetensors'];
    const files = { ...BERT, 'model.safetensors': Buffer.from(weights).fill(0, weights.length - 20_000) };
    const server = await site(files);
    await withModel(loadEmbedder(server.url), () => {});
    files['model.safetensors'] = weights;
    await expectBert(server.url);
  });
});

describe('damage', () => {
  test.each([
    ['a flipped bit', flipLastBit],
    ['a cut', (path) => truncateSync(path, statSync(path).size >> 1)],
    ['a removal', (path) => rmSync(path)],
  ])('by %s in any cached file is mended', async (_, damage) => {
    await expectBert('org/bert');
    const paths = cached();
    expect(paths.length).toBeGreaterThan(5);
    for (const path of paths) {
      const sound = readFileSync(path);
      damage(path);
      await expectBert('org/bert');
      expect(readFileSync(path).equals(sound)).toBe(true);
    }
  });

  test('deep in a large file fails the first try, and costs only its piece', async () => {
    const { hub } = context;
    hub.publish('org/m', largeBert(22 * MIB));
    await expectBert('org/m');
    flipLastBit(cached(new RegExp(`${16 * MIB}-${20 * MIB}-`))[0]);
    hub.cdn.sentBytes = 0;
    await expectBert('org/m');
    expect(hub.cdn.sentBytes).toBe(4 * MIB + 2 ** 16);
  });

  test('that is found offline leaves the rest alone', async () => {
    await expectBert('org/bert');
    const paths = cached();
    flipLastBit(cached(/safetensors/)[0]);
    process.env.HF_HUB_OFFLINE = '1';
    await rejectsWith(loadEmbedder('org/bert'), 'IO', /model.safetensors.*damaged/);
    expect(cached()).toEqual(paths);
  });

  test("that was downloaded, as a proxy's page from a mirror, is mended by the next load", async () => {
    const mirror = context.closing(await serveHub({ isMirror: true }));
    process.env.HF_ENDPOINT = mirror.url;
    mirror.publish('org/bert', BERT);
    mirror.cdn.intercept = (_, response) => response.end('<html>Blocked');
    await rejectsWith(loadEmbedder('org/bert'), 'FORMAT', /HTML page/);
    mirror.cdn.intercept = undefined;
    await expectBert('org/bert');
  });

  test('is not the cause if the model itself is at fault, so it is not downloaded again', async () => {
    const { hub } = context;
    const config = String(BERT['config.json']).replace(/("intermediate_size": )\d+/, '$1999');
    hub.publish('org/m', { ...largeBert(30 * MIB), 'config.json': config });
    await rejectsWith(loadEmbedder('org/m'), 'FORMAT', /999/);
    const paths = cached();
    hub.cdn.sentBytes = 0;
    await rejectsWith(loadEmbedder('org/m'), 'FORMAT', /999/);
    expect(hub.cdn.sentBytes).toBeLessThanOrEqual(16 * MIB);
    process.env.HF_HUB_OFFLINE = '1';
    await rejectsWith(loadEmbedder('org/m'), 'FORMAT', /999/);
    expect(cached()).toEqual(paths);
  });
});

test.each([false, true])(
  'a model loads where nothing can be written (from a mirror: %s)',
  async (isMirror) => {
    const hub = context.closing(await serveHub({ isMirror }));
    hub.publish('org/m', largeBert(5 * MIB));
    writeFileSync(join(context.home, 'halftensor'), 'a file in the way');
    process.env.HF_ENDPOINT = hub.url;
    await expectBert('org/m');
    expect(hub.cdn.sentBytes).toBeLessThan(4 * 5 * MIB);
  },
);

describe('clearModelCache', () => {
  const models = () => readdirSync(join(context.home, 'halftensor'));

  test('removes one model, by its name, its page or its URL', async () => {
    const { url } = await site(BERT);
    context.hub.publish('org/bert-2', BERT);
    for (const source of ['org/bert', 'org/bert-2', url]) await expectBert(source);
    await clearModelCache('org/never-loaded');
    const counts = [];
    for (const name of ['org/bert', new URL('https://huggingface.co/org/bert-2/tree/main'), `${url}/`]) {
      await clearModelCache(name);
      counts.push(models().length);
    }
    expect(counts).toEqual([2, 1, 0]);
  });

  test("removes all, but not the login or what Python's client keeps", async () => {
    const others = ['hub/models--org--bert/main', 'token'].map((path) => join(context.home, path));
    mkdirSync(join(others[0], '..'), { recursive: true });
    for (const path of others) writeFileSync(path, 'kept');
    await expectBert('org/bert');
    await clearModelCache();
    await clearModelCache();
    expect(cached().sort()).toEqual(others);
  });

  test.each(['', '..', '../hub', '/', null, 5])('refuses %j', async (name) => {
    await rejectsWith(clearModelCache(name), 'ARGUMENT', /the name must be/);
  });
});
