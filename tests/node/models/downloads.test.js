// Getting a model from the hub: progress, resuming, revisions, tokens and failures.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { loadEmbedder } from 'halftensor/models';
import { inNode } from '../../support/child.js';
import { filesOf, serveFiles, serveHub } from '../../support/hub.js';
import { repository } from '../../support/server.js';
import {
  BERT,
  MIB,
  eachWithHub,
  errorFromBert,
  expectBert,
  filesUnder,
  largeBert,
  rejectsWith,
} from './sources-support.js';
import { variantOf } from './support.js';

const context = eachWithHub();
const sharded = filesOf(await variantOf('tiny-bert', { tensors: () => {}, shards: 3 }));
const large = largeBert(10 * MIB);
const LARGE_BYTES = large['model.safetensors'].length;
const OTHER = {
  ...BERT,
  '1_Pooling/config.json':
    '{ "word_embedding_dimension": 32, "pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false }',
};

async function useMirror() {
  context.hub = context.closing(await serveHub({ isMirror: true }));
  process.env.HF_ENDPOINT = `${context.hub.url}/`;
}

async function downloadReports(source) {
  const reports = [];
  await expectBert(source, { onProgress: (progress) => reports.push(progress) });
  const count = reports.findIndex(({ stage }) => stage === 'load');
  expect(reports.slice(count).filter(({ stage }) => stage !== 'load')).toEqual([]);
  return reports.slice(0, count);
}

/** Cancels a load once `bytes` have come, at which the server stalls. */
async function cancelAt(bytes, source, server) {
  server.stallAt = bytes;
  const controller = new AbortController();
  const onProgress = ({ loaded }) => loaded === bytes && setTimeout(() => controller.abort('enough'));
  await expect(loadEmbedder(source, { signal: controller.signal, onProgress })).rejects.toBe('enough');
  Object.assign(server, { stallAt: Infinity, sentBytes: 0 });
}

describe.each([
  ['the hub', () => {}, true],
  ['a mirror that tells little', useMirror, false],
])('from %s', (_, setUp, tellsSizes) => {
  beforeEach(setUp);

  test('progress is one rising count over all shards', async () => {
    context.hub.publish('org/m', sharded);
    const reports = await downloadReports('org/m');
    const shards = Object.entries(sharded).filter(([path]) => path.endsWith('.safetensors'));
    const total = shards.reduce((sum, [, bytes]) => sum + bytes.length, 0);
    const counts = reports.map(({ loaded }) => loaded);
    expect([...new Set(reports.map((report) => report.total))]).toEqual(tellsSizes ? [total] : [null, total]);
    expect(counts).toEqual(counts.toSorted((a, b) => a - b));
    expect([counts[0], counts.at(-1)]).toEqual([0, total]);
    expect(await downloadReports('org/m')).toEqual([]);
  });

  test('a cancelled download goes on in the next load', async () => {
    context.hub.publish('org/m', large);
    await cancelAt(5 * MIB + 3, 'org/m', context.hub.cdn);
    expect((await downloadReports('org/m'))[0]).toEqual({
      stage: 'download',
      loaded: 5 * MIB + 3,
      total: tellsSizes ? LARGE_BYTES : null,
    });
  });

  test('a commit that comes during a load plays no part in it', async () => {
    const { hub } = context;
    hub.publish('org/m', BERT);
    hub.intercept = ({ url }) => void (url.includes('/resolve/') && hub.publish('org/m', OTHER));
    await expectBert('org/m');
    expect(await errorFromBert('org/m')).toBeGreaterThan(0.1);
  });
});

describe('resuming', () => {
  /** Each connection begins with a short range, which tells the file's size. */
  const FIRST_RANGE = 2 ** 16;

  test('from a base URL asks only for the rest', async () => {
    const site = context.closing(await serveFiles((path) => large[path]));
    await cancelAt(5 * MIB, site.url, site);
    await expectBert(site.url);
    expect(site.sentBytes).toBeLessThan(LARGE_BYTES - 5 * MIB + 2 * FIRST_RANGE);
  });

  test('never joins two versions of a file', async () => {
    let files = largeBert(10 * MIB + 8);
    const site = context.closing(await serveFiles((path) => files[path]));
    await cancelAt(5 * MIB, site.url, site);
    files = large;
    expect((await downloadReports(site.url))[0].loaded).toBe(0);
  });

  test('follows a connection that breaks', async () => {
    const { hub } = context;
    hub.publish('org/m', large);
    hub.cdn.stallAt = 6 * MIB;
    let socket;
    hub.cdn.intercept = (request) => void (socket = request.socket);
    await expectBert('org/m', {
      onProgress({ loaded }) {
        if (loaded !== hub.cdn.stallAt) return;
        hub.cdn.stallAt = Infinity;
        socket.destroy();
      },
    });
    expect(hub.cdn.sentBytes).toBe(LARGE_BYTES);
  });

  test('follows a process that was killed', async () => {
    const { hub, home } = context;
    hub.publish('org/m', large);
    hub.cdn.stallAt = 9 * MIB;
    const script = "await (await import('halftensor/models')).loadEmbedder('org/m')";
    const child = spawn(process.execPath, ['--input-type=module', '--eval', script], {
      cwd: repository,
      env: process.env,
    });
    const exited = once(child, 'exit');
    const hasEnough = () => filesUnder(home).some((path) => path.includes(`-${8 * MIB}-`));
    // A temporary file may go between the listing and the look at it.
    while (child.exitCode === null && !(await (async () => hasEnough())().catch(() => false)))
      await delay(20);
    child.kill('SIGKILL');
    await exited;
    Object.assign(hub.cdn, { stallAt: Infinity, sentBytes: 0 });
    await expectBert('org/m');
    expect(hub.cdn.sentBytes).toBe(LARGE_BYTES - 8 * MIB + FIRST_RANGE);
  });
});

test('a signal is heard while the hub is silent, even if the model is cached', async () => {
  await expectBert('org/bert');
  context.hub.intercept = () => true;
  for (const name of ['org/bert', 'org/other']) {
    await expect(loadEmbedder(name, { signal: AbortSignal.timeout(50) })).rejects.toMatchObject({
      name: 'TimeoutError',
    });
  }
});

test('an error of onProgress ends the load', async () => {
  const onProgress = ({ loaded }) => {
    if (loaded > 0) throw new RangeError('mine');
  };
  await expect(loadEmbedder('org/bert', { onProgress })).rejects.toThrow('mine');
  await expectBert('org/bert');
});

test('two loads at once share one download', async () => {
  context.hub.publish('org/m', large);
  await Promise.all([expectBert('org/m'), expectBert('org/m')]);
  expect(context.hub.cdn.sentBytes).toBe(LARGE_BYTES);
});

test('three processes at once leave one sound copy', async () => {
  context.hub.publish('org/m', large);
  const work = async () => (await (await import('halftensor/models')).loadEmbedder('org/m')).dimensions;
  expect(await Promise.all([1, 2, 3].map(() => inNode(work)))).toEqual([32, 32, 32]);
  expect(filesUnder(context.home).filter((path) => path.includes('safetensors'))).toHaveLength(3);
  process.env.HF_HUB_OFFLINE = '1';
  await expectBert('org/m');
});

describe('a revision', () => {
  test('may be a tag, a pull request or a commit', async () => {
    const { hub, commit } = context;
    hub.publish('org/bert', OTHER);
    for (const revision of ['v1.0', 'refs/pr/2']) hub.publish('org/bert', BERT, revision);
    for (const revision of ['v1.0', 'refs/pr/2', commit]) await expectBert('org/bert', { revision });
    expect(await errorFromBert('org/bert')).toBeGreaterThan(0.1);
  });

  test('that is a cached commit needs no request', async () => {
    await expectBert('org/bert');
    context.hub.requests.length = 0;
    await expectBert('org/bert', { revision: context.commit });
    expect(context.hub.requests).toEqual([]);
  });

  test('that moves costs only the files that changed', async () => {
    await expectBert('org/bert');
    const commit = context.hub.publish('org/bert', OTHER);
    context.hub.requests.length = 0;
    expect(await errorFromBert('org/bert')).toBeGreaterThan(0.1);
    expect(context.hub.requests.map(({ url }) => url)).toEqual([
      '/api/models/org/bert/revision/main?blobs=true',
      `/org/bert/resolve/${commit}/1_Pooling/config.json`,
    ]);
  });
});

describe('a token', () => {
  const sentTo = ({ requests }) => [...new Set(requests.map(({ authorization }) => authorization))];

  test.each([
    ['the option', { token: 'hf_option' }, { HF_TOKEN: 'hf_env' }, 'Bearer hf_option'],
    [
      'the option, with a fetch',
      { token: 'hf_option', fetch: (url, init) => fetch(url, init) },
      {},
      'Bearer hf_option',
    ],
    ['HF_TOKEN', {}, { HF_TOKEN: 'hf_env' }, 'Bearer hf_env'],
    ['the saved login', {}, {}, 'Bearer hf_saved'],
    ['nowhere, if the option is empty', { token: '' }, { HF_TOKEN: 'hf_env' }, undefined],
    ['nowhere, if implicit ones are off', {}, { HF_HUB_DISABLE_IMPLICIT_TOKEN: 'yes' }, undefined],
  ])('comes from %s, and is not sent on to the weights', async (_, options, env, expected) => {
    writeFileSync(join(context.home, 'token'), 'hf_saved\n');
    Object.assign(process.env, env);
    await expectBert('org/bert', options);
    expect([sentTo(context.hub), sentTo(context.hub.cdn)]).toEqual([[expected], [undefined]]);
  });

  test('is not sent to a base URL', async () => {
    process.env.HF_TOKEN = 'hf_env';
    const site = context.closing(await serveFiles((path) => BERT[path]));
    await expectBert(site.url, { token: 'hf_option' });
    expect(sentTo(site)).toEqual([undefined]);
  });
});

test('the option fetch makes every request, to huggingface.co by default', async () => {
  delete process.env.HF_ENDPOINT;
  const origins = new Set();
  const ownFetch = (url, init) => {
    const { origin, pathname } = new URL(url);
    origins.add(origin);
    return fetch(context.hub.url + pathname, init);
  };
  await expectBert('org/bert', { fetch: ownFetch });
  expect([...origins]).toEqual(['https://huggingface.co']);
});

describe('a failure', () => {
  describe.each(['/api/', '/resolve/'])('under %s', (part) => {
    test.each([
      [401, undefined, /mistyped.*private or gated.*HF_TOKEN/],
      [401, 'hf_secret', /^(?!.*hf_secret).*token was refused/],
      [403, 'hf_secret', /accept its terms at https:\/\/huggingface.co\/org\/bert/],
      [404, undefined, /no model "org\/bert" with the revision "main"|has been removed/],
      [429, undefined, /pause of 200 s.*try again later.*HF_TOKEN/],
    ])('with status %d has advice', async (status, token, advice) => {
      const headers = { RateLimit: `"api";r=${status === 429 ? 0 : 9};t=200` };
      context.hub.intercept = ({ url }, response) =>
        url.includes(part) && response.writeHead(status, headers).end();
      await rejectsWith(loadEmbedder('org/bert', { token }), 'IO', advice, { status });
    });
  });

  test('that passes is waited out', async () => {
    const statuses = [503, 429];
    context.hub.intercept = (_, response) => statuses.length > 0 && response.writeHead(statuses.pop()).end();
    await expectBert('org/bert');
  });

  test('of a login page in the way says so', async () => {
    context.hub.intercept = (_, response) => response.end('<html>Sign in');
    await rejectsWith(loadEmbedder('org/bert'), 'IO', /a proxy or a login page/);
  });

  test.each([
    ['size', (bytes) => bytes.subarray(1), /the server sent \d+ bytes/],
    ['digest', (bytes) => Buffer.from(bytes).fill(0, bytes.length - 4), /wrong SHA-256/],
  ])('of weights with the wrong %s is not kept', async (_, spoil, message) => {
    const { hub } = context;
    const [id, bytes] = [...hub.weights].find(([, file]) => file.equals(BERT['model.safetensors']));
    hub.weights.set(id, spoil(bytes));
    await rejectsWith(loadEmbedder('org/bert'), 'IO', message);
    hub.weights.set(id, bytes);
    await expectBert('org/bert');
  });
});
