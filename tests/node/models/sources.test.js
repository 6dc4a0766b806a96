// Every kind of model source gives the same model.
import { mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { loadEmbedder, loadLanguageModel } from 'halftensor/models';
import * as ht from 'halftensor';
import { execute } from '../../support/child.js';
import { filesOf, serveFiles } from '../../support/hub.js';
import {
  BERT,
  QWEN,
  eachWithHub,
  expectBert,
  expectQwen,
  rejectsWith,
  splitQwen,
} from './sources-support.js';
import { fixturePath, variantOf } from './support.js';

const context = eachWithHub();
const qwen = readFileSync(fixturePath(QWEN));
const sharded = filesOf(await variantOf('tiny-bert', { tensors: () => {}, shards: 3 }));
const split = await splitQwen();
const [FIRST_PART, SECOND_PART] = Object.keys(split);
const without = (files, name) => Object.fromEntries(Object.entries(files).filter(([path]) => path !== name));

function written(files) {
  const folder = mkdtempSync(join(context.home, 'a model #'));
  for (const [path, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes);
  }
  return folder;
}

async function served(files, otherwise = () => undefined) {
  const find = (path, response) =>
    files[decodeURIComponent(path).replace('models/m/', '')] ?? otherwise(response);
  return `${context.closing(await serveFiles(find)).url}/models/m`;
}

const picked = (files) =>
  Object.entries(files).map(([path, bytes]) =>
    Object.assign(new File([bytes], path.split('/').at(-1)), { webkitRelativePath: `m/${path}` }),
  );

const LISTED = [
  ['a path', written],
  ['a file URL', (files) => pathToFileURL(written(files))],
  ['picked files', picked],
  ['a name', (files) => (context.hub.publish('org/m', files), 'org/m')],
];

describe.each([...LISTED, ['a base URL', served]])('%s', (_, place) => {
  test('gives a model', async () => expectBert(await place(BERT)));

  test('gives a sharded model', async () => expectBert(await place(sharded)));

  test('gives the split GGUF that `file` names', async () => {
    const files = Object.fromEntries(Object.entries(split).map(([name, bytes]) => [`Q 4/${name}`, bytes]));
    await expectQwen(await place({ ...files, 'other.gguf': 'not this' }), { file: `Q 4/${FIRST_PART}` });
  });

  test('names a missing shard', async () => {
    const source = await place(without(sharded, 'model-00002-of-00003.safetensors'));
    await rejectsWith(loadEmbedder(source), 'IO', /lacks "model-00002-of-00003.safetensors"/);
  });

  test('passes over byte order marks', async () => {
    const marked = Object.entries(sharded).map(([path, bytes]) => [
      path,
      /json$/.test(path) ? `\ufeff${bytes}` : bytes,
    ]);
    await expectBert(await place(Object.fromEntries(marked)));
  });

  test.each(['model.safetensors', 'tokenizer.json'])('tells a Git LFS pointer from %s', async (path) => {
    const source = await place({
      ...BERT,
      [path]: 'version https://git-lfs.github.com/spec/v1\noid sha256:00\n',
    });
    await rejectsWith(loadEmbedder(source), 'FORMAT', new RegExp(`${path}.* is a Git LFS pointer`));
  });

  test.each(['../outside', '/outside', 'a\\..\\..\\outside', 'C:outside'])(
    'keeps the path %s out',
    async (path) => {
      const modules = String(BERT['modules.json']).replace('"1_Pooling"', JSON.stringify(path));
      const index = JSON.stringify({ weight_map: { weight: path } });
      for (const change of [{ 'modules.json': modules }, { 'model.safetensors.index.json': index }]) {
        await rejectsWith(
          loadEmbedder(await place({ ...sharded, ...change })),
          'FORMAT',
          /not a path inside/,
        );
      }
    },
  );
});

describe.each(LISTED)('%s, which can be listed,', (_, place) => {
  test('gives its only GGUF', () => expectQwen(place({ ...split, 'README.md': '' })));

  test('names its GGUFs if it has several', async () => {
    const source = place({ 'a.gguf': qwen, 'q8/b.gguf': qwen });
    await rejectsWith(loadLanguageModel(source), 'ARGUMENT', /"a.gguf", "q8\/b.gguf"/);
  });
});

describe('a GGUF', () => {
  // The files around it would be refused, if they were read.
  const beside = { 'config.json': '{', 'modules.json': '{', 'q.gguf': qwen, 'sha256-0': qwen, ...split };

  test.each(['q.gguf', 'sha256-0', FIRST_PART, SECOND_PART])('at the path %s', (name) =>
    expectQwen(join(written(beside), name)),
  );

  test.each(['q.gguf?download=true', FIRST_PART])('at the URL %s', async (name) =>
    expectQwen(new URL(`${await served(beside)}/${name}`)),
  );

  test.each([
    ['a Blob', () => new Blob([qwen])],
    ['a File', () => new File([qwen], 'a: b')],
    ['a blob: URL', () => URL.createObjectURL(new Blob([qwen]))],
    ['a data: URL', () => `data:;base64,${qwen.toString('base64')}`],
    [
      'its parts, picked one by one',
      () => Object.entries(split).map(([name, bytes]) => new File([bytes], name)),
    ],
  ])('as %s', (_, source) => expectQwen(source()));

  test('that is one part names the other', async () => {
    const part = new File([split[FIRST_PART]], FIRST_PART);
    await rejectsWith(loadLanguageModel(part), 'IO', `lacks "${SECOND_PART}"`);
  });

  test('that a server lacks has its status', async () => {
    await rejectsWith(loadLanguageModel(`${await served({})}/q.gguf`), 'IO', /q.gguf/, { status: 404 });
  });
});

test("a folder of links, as in the cache of Python's client, gives a model", async () => {
  const [blobs, snapshot] = [written(sharded), written({ '1_Pooling/.keep': '' })];
  for (const path of Object.keys(sharded)) symlinkSync(join(blobs, path), join(snapshot, path));
  await expectBert(snapshot);
});

describe('a base URL', () => {
  test('whose server answers every missing file with its page', async () => {
    await expectBert(`${await served(sharded, () => '\n<!DOCTYPE html>\n<title>App</title>')}/`);
  });

  test('whose server answers 403 for a missing file', async () => {
    const forbid = (response) => void response.writeHead(403).end();
    await expectBert(await served(sharded, forbid));
    await rejectsWith(loadEmbedder(await served({}, forbid)), 'IO', /config.json/, { status: 403 });
  });

  test('whose server fails for an optional file is not taken to lack it', async () => {
    const source = await served(
      without(BERT, 'modules.json'),
      (response) => void response.writeHead(401).end(),
    );
    await rejectsWith(loadEmbedder(source), 'IO', /modules.json/, { status: 401 });
  });

  test('has its query sent for each file, and kept out of messages', async () => {
    const site = context.closing(await serveFiles((path) => without(BERT, 'model.safetensors')[path]));
    await rejectsWith(loadEmbedder(`${site.url}?key=secret`), 'IO', /^(?!.*secret).*model.safetensors/);
    expect(new Set(site.requests.map(({ url }) => url.split('?')[1]))).toEqual(new Set(['key=secret']));
  });
});

describe('the address of a page on the hub', () => {
  test.each([
    'https://huggingface.co/org/bert',
    'https://huggingface.co/org/bert/?library=transformers#usage',
    'hf.co/org/bert',
    'https://huggingface.co/org/bert/tree/main',
    'https://huggingface.co/org/bert/blob/main/model.safetensors',
    'https://huggingface.co/org/many/tree/refs%2Fpr%2F1/a%20folder',
    'https://huggingface.co/org/many/blob/refs/pr/1/a%20folder/config.json',
  ])('%s', (address) => {
    const files = Object.entries(BERT).map(([path, bytes]) => [`a folder/${path}`, bytes]);
    context.hub.publish('org/many', Object.fromEntries(files), 'refs/pr/1');
    return expectBert(address);
  });

  test.each(['blob', 'resolve'])('that leads to a GGUF by /%s/', (view) => {
    context.hub.publish('org/q', { 'a.gguf': 'not this', 'q8/b.gguf': qwen }, 'v2');
    return expectQwen(`https://huggingface.co/org/q/${view}/v2/q8/b.gguf?download=true`);
  });
});

describe('what is no model', () => {
  test.each([
    './org/bert',
    '/org/bert',
    'org/bert/',
    'org/bert/x',
    'org/q.gguf',
    '../bert',
    'tests/bert',
    'bert',
  ])('the missing path %s is not sent to the hub', async (path) => {
    await rejectsWith(loadEmbedder(path), 'IO', `there is no file or folder "${path}"`);
    expect(context.hub.requests).toEqual([]);
  });

  test.each([
    [undefined, {}, /the source must be/],
    ['', {}, /the source must be/],
    [new Uint8Array(2), {}, /the source must be/],
    [['config.json'], {}, /the source must be/],
    [[], {}, /list of files is empty/],
    [[new File([], 'config.json'), new File([], 'config.json')], {}, /two of the files.*webkitdirectory/],
    ['s3://bucket/model', {}, /not an HTTP URL/],
    [fixturePath('tiny-bert/model.safetensors'), {}, /pass the folder/],
    [fixturePath('tiny-bert'), { revision: 'v1' }, /revision is for a model on huggingface.co/],
    [fixturePath(QWEN), { file: 'a.gguf' }, /leave out the option file/],
    ['org/bert', { file: '../a.gguf' }, /file must be/],
    ['org/bert', { file: 'model.onnx' }, /file must be/],
    ['org/bert', { revision: '..' }, /revision must be/],
    ['org/bert', { revision: 1 }, /revision must be/],
    ['org/bert', { token: true }, /token must be/],
    ['org/bert', { token: 'hf_a\nsecret' }, /^(?!.*secret).*the token has/],
    ['org/bert', { fetch: 'x' }, /fetch must be/],
    ['org/bert', { signal: {} }, /signal must be/],
    ['org/bert', { onProgress: 1 }, /onProgress must be/],
  ])('case %# is refused before any request', async (source, options, message) => {
    await rejectsWith(loadEmbedder(source, options), 'ARGUMENT', message);
    expect(context.hub.requests).toEqual([]);
  });

  test('its error is the TensorError of the main entry', async () => {
    await expect(loadEmbedder(5)).rejects.toBeInstanceOf(ht.TensorError);
  });
});

test('a folder wins over a name, and no file stays open', async () => {
  const cwd = written(
    Object.fromEntries(Object.entries(sharded).map(([path, bytes]) => [`org/bert/${path}`, bytes])),
  );
  const script = `
    import { readdirSync } from 'node:fs';
    import { loadEmbedder } from ${JSON.stringify(new URL('../../../dist/models/node.mjs', import.meta.url))};
    const counts = [];
    for (let i = 0; i < 3; i++) {
      await loadEmbedder('org/bert');
      counts.push(readdirSync('/dev/fd').length);
    }
    console.log(counts[2] - counts[0]);`;
  const start = `await (await import(${JSON.stringify(new URL('../../../dist/node.mjs', import.meta.url))})).init({ threads: 1 });`;
  const { stdout } = await execute(process.execPath, ['--input-type=module', '--eval', start + script], {
    cwd,
  });
  expect([parseInt(stdout), context.hub.requests]).toEqual([0, []]);
});
