// A stand-in for huggingface.co on the loopback interface. As the hub does, it sends weights from a second origin.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { repository } from './server.js';

const digest = (algorithm, bytes) => createHash(algorithm).update(bytes).digest('hex');
const isWeights = (path) => /\.(safetensors|gguf)$/.test(path);

export const fixturePath = (name) => resolve(repository, 'tests/fixtures/models', name);

/** The bytes of each file, by path, of a folder or of the tiny model of that name. */
export function filesOf(name) {
  const folder = fixturePath(name);
  const paths = readdirSync(folder, { recursive: true }).filter((path) =>
    statSync(join(folder, path)).isFile(),
  );
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path))]));
}

/** The same safetensors file with `count` spaces after its header, so that a tiny model has a large download. */
export function padded(file, count) {
  const end = 8 + Number(file.readBigUInt64LE());
  const longer = Buffer.concat([file.subarray(0, end), Buffer.alloc(count, ' '), file.subarray(end)]);
  longer.writeBigUInt64LE(BigInt(end - 8 + count));
  return longer;
}

/**
 * A server of files, which pages of any origin may read. Set `intercept(request, response)` to answer first: it gives
 * true if it has. Set `stallAt` to stop every reply at that position in its file.
 * @param {(path: string, response: import('node:http').ServerResponse) => Buffer | string | undefined} find
 */
export async function serveFiles(find, { ranges = true, tags = true } = {}) {
  const site = { requests: [], sentBytes: 0, stallAt: Infinity, intercept: undefined };
  const server = createServer((request, response) => {
    for (const name of ['Allow-Origin', 'Expose-Headers']) response.setHeader(`Access-Control-${name}`, '*');
    response.setHeader('Access-Control-Allow-Headers', 'authorization, range');
    response.setHeader('Cache-Control', 'no-store');
    if (request.method === 'OPTIONS') return response.end();
    const { range, authorization } = request.headers;
    site.requests.push({ url: request.url, range, authorization });
    if (site.intercept?.(request, response)) return;
    const found = find(request.url.slice(1).replace(/\?.*/, ''), response);
    if (response.headersSent) return;
    if (found === undefined) return response.writeHead(404).end();
    const file = Buffer.from(found);
    const asked = ranges && /^bytes=(\d+)-(\d*)$/.exec(range ?? '');
    const start = asked ? Number(asked[1]) : 0;
    const end = Math.min(asked?.[2] ? Number(asked[2]) + 1 : Infinity, file.length);
    if (asked && start >= end) return response.writeHead(416).end();
    response.writeHead(asked ? 206 : 200, {
      'Content-Length': end - start,
      ...(tags && { ETag: `"${digest('sha1', file)}"` }),
      ...(asked && { 'Content-Range': `bytes ${start}-${end - 1}/${file.length}` }),
    });
    const body = file.subarray(start, Math.min(end, site.stallAt));
    site.sentBytes += body.length;
    response[end > site.stallAt ? 'write' : 'end'](body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(site, {
    url: `http://127.0.0.1:${server.address().port}`,
    /** Until `intercept` is set again, every connection breaks. */
    goOffline: () => void (site.intercept = (request) => Boolean(request.socket.destroy())),
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
    },
  });
}

/**
 * @param {{ isMirror?: boolean }} [options] A mirror lists no sizes or digests, and ignores Range.
 * @returns The hub's own server, with `cdn` for the weights and `publish` to make a commit.
 */
export async function serveHub({ isMirror = false } = {}) {
  const commits = new Map();
  const weights = new Map();
  const options = { ranges: !isMirror, tags: !isMirror };
  const cdn = await serveFiles((id) => weights.get(id), options);

  function listing({ sha, files }) {
    const siblings = Object.entries(files).map(([rfilename, { bytes, id }]) => ({
      rfilename,
      ...(!isMirror && { size: bytes.length, blobId: id.slice(0, 40) }),
      ...(!isMirror && isWeights(rfilename) && { lfs: { sha256: id, size: bytes.length } }),
    }));
    return JSON.stringify({ sha, siblings });
  }

  const hub = await serveFiles((path, response) => {
    const [, name, revision, file] =
      /^api\/models\/([^/]+\/[^/]+)\/revision\/([^/]+)$/.exec(path) ??
      /^([^/]+\/[^/]+)\/resolve\/([^/]+)\/(.+)/.exec(path) ??
      [];
    const commit = commits.get(`${name} ${decodeURIComponent(revision)}`);
    if (!file) return commit && listing(commit);
    const found = commit?.files[decodeURIComponent(file)];
    if (!found || !isWeights(file)) return found?.bytes;
    response.writeHead(302, { Location: `${cdn.url}/${found.id}?signature=secret` }).end();
  }, options);

  const { close, goOffline } = hub;
  return Object.assign(hub, {
    cdn,
    /** The files of weights by their SHA-256. */
    weights,
    /** Gives the commit. */
    publish(name, contents, revision = 'main') {
      const files = {};
      for (const [path, content] of Object.entries(contents)) {
        files[path] = { bytes: Buffer.from(content), id: digest('sha256', content) };
        weights.set(files[path].id, files[path].bytes);
      }
      const sha = digest('sha1', String(commits.size));
      for (const known of [revision, sha]) commits.set(`${name} ${known}`, { sha, files });
      return sha;
    },
    goOffline: () => void [goOffline(), cdn.goOffline()],
    close: () => Promise.all([close(), cdn.close()]),
  });
}

/** A switch that keeps Chromium from the real hub, should a request get past `standInForHub`. */
export const WITHOUT_HUB = '--host-resolver-rules=MAP huggingface.co ~NOTFOUND';

/** Has the hub answer for huggingface.co in a Playwright page and its Workers. */
export function standInForHub(page, hub) {
  return page.route('https://huggingface.co/**', async (route) => {
    const url = route.request().url().replace('https://huggingface.co', hub.url);
    await route.fulfill({ response: await route.fetch({ url }) });
  });
}
