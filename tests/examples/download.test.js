import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { modelFolder } from '../../examples/node/model-folder.js';

const fetch = jest.spyOn(globalThis, 'fetch');
let cache;
let folder;
beforeEach(() => {
  fetch.mockReset();
  cache = mkdtempSync(join(tmpdir(), 'halftensor-cache-'));
  folder = modelFolder('owner/model', cache);
});
afterEach(() => rmSync(cache, { recursive: true }));

test('a file is downloaded once, then read from the cache', async () => {
  fetch.mockResolvedValueOnce(new Response('content'));
  expect(await (await folder.read('a/b.json')).text()).toBe('content');
  expect(await (await folder.read('a/b.json')).text()).toBe('content');
  expect(fetch.mock.calls.map(([url]) => url)).toEqual([
    'https://huggingface.co/owner/model/resolve/main/a/b.json',
  ]);
});

test('a file that the model lacks is null, and any other refusal an error', async () => {
  fetch.mockResolvedValueOnce(new Response('', { status: 404 }));
  expect(await folder.read('config.json')).toBeNull();
  fetch.mockResolvedValueOnce(new Response('', { status: 401 }));
  await expect(folder.read('config.json')).rejects.toThrow(
    'config.json of owner/model from huggingface.co: HTTP 401',
  );
});

test('a web page in place of a file is refused, and not kept', async () => {
  fetch.mockResolvedValueOnce(new Response('Sign in', { headers: { 'content-type': 'text/html' } }));
  await expect(folder.read('config.json')).rejects.toThrow('a web page came in its place');
  expect(readdirSync(cache)).toEqual([]);
});

test('a download that breaks off leaves nothing in the cache', async () => {
  const body = new ReadableStream({
    start: (controller) => controller.enqueue(new Uint8Array(100)),
    pull: (controller) => controller.error(new TypeError('terminated')),
  });
  fetch.mockResolvedValueOnce(new Response(body));
  await expect(folder.read('model.safetensors')).rejects.toThrow('the connection failed');
  expect(readdirSync(join(cache, 'owner/model'))).toEqual([]);
});

test('a name cannot lead out of the cache', () => {
  expect(() => modelFolder('owner/../../absent', cache)).toThrow('neither a folder nor');
});
