// The ways in which servers answer for a file. They serve the fixtures, and three larger files.
import { existsSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import * as ht from 'halftensor';
import { blobBytes, npyOf } from '../../api/files/support.js';
import { serve } from '../../support/server.js';
import { deflatedZip, fixturePath } from './support.js';

await ht.init({ threads: 1 });

export const tensors = {
  first: ht.rand([1000, 500], { seed: 1 }),
  second: ht.rand([2000, 500], { seed: 2 }),
};
export const LARGE = {
  safetensors: await blobBytes(await ht.toBlob(tensors)),
  npz: await blobBytes(await ht.toBlob(tensors, { format: 'npz' })),
  deflated: deflatedZip('second.npy', Buffer.concat([npyOf('<f4', '2000, 500'), tensors.second.toBytes()])),
};

function rangeOf(request, length, limit = Infinity) {
  const [, first, last] = /bytes=(\d+)-(\d*)/.exec(request.headers.range ?? '') ?? [];
  return (
    first && [Number(first), Math.min(last ? Number(last) + 1 : Infinity, length, Number(first) + limit)]
  );
}

export function ranged(request, body, { limit, hidden } = {}) {
  const range = rangeOf(request, body.length, limit);
  if (!range) return { body };
  if (range[0] >= body.length) return { status: 416, body: '' };
  const headers = hidden ? {} : { 'Content-Range': `bytes ${range[0]}-${range[1] - 1}/${body.length}` };
  return { status: 206, headers, body: body.subarray(...range) };
}

const gzipped = (reply) => withHeaders(reply, { 'Content-Encoding': 'gzip' });
const compressed = new Map();
const gzip = (body) => compressed.get(body) ?? compressed.set(body, gzipSync(body, { level: 1 })).get(body);

/** How each kind of server answers a request for a file. */
export const SERVERS = {
  'honours Range': ranged,
  'ignores Range': (_, body) => ({ body }),
  'sends no length': (_, body) => ({ body, chunked: true }),
  'compresses the reply': (_, body) => gzipped({ body: gzip(body) }),
  'takes the range from compressed bytes': (request, body) => gzipped(ranged(request, gzip(body))),
  'sends short ranges': (request, body) => ranged(request, body, { limit: 300_000 }),
  'hides Content-Range': (request, body) => ranged(request, body, { hidden: true }),
};

/** Runs `use(url, log)` against a server of one kind. `log` has each request's range and reply size.
 * A reply with `cutAt` breaks off after that many bytes. */
export async function withServer(answer, use) {
  const log = [];
  const handle = (request, response) => {
    const name = decodeURIComponent(new URL(request.url, 'http://localhost').pathname.slice(1));
    const reply = answer(
      request,
      LARGE[name] ?? (existsSync(fixturePath(name)) && readFileSync(fixturePath(name))),
      response,
    );
    if (!reply) return;
    log.push({ range: request.headers.range, bytes: reply.body.length });
    response.writeHead(reply.status ?? 200, {
      ...reply.headers,
      ...(!reply.chunked && { 'Content-Length': reply.body.length }),
    });
    if (reply.cutAt === undefined) response.end(reply.body);
    else response.write(reply.body.subarray(0, reply.cutAt), () => response.socket.end());
  };
  const server = await serve({
    headers: { 'Access-Control-Allow-Origin': '*' },
    routes: new Proxy({}, { get: () => handle }),
  });
  try {
    await use(server.url, log);
  } finally {
    await server.close();
  }
}

export async function expectRows(file, name, start, stop) {
  const rows = await file.read(name, { rows: [start, stop] });
  expect(ht.scope(() => rows.equals(tensors[name].slice(`${start}:${stop}`)))).toBe(true);
  rows.dispose();
}

export async function expectWhole(source, options) {
  const loaded = await ht.load(source, options);
  expect(loaded.get('second').equals(tensors.second)).toBe(true);
  loaded.dispose();
}

export const withHeaders = (reply, headers) => ({ ...reply, headers: { ...reply.headers, ...headers } });

/** Answers the first requests in the given ways, and all others in the last. */
export function inTurn(...answers) {
  return (...request) => (answers.length > 1 ? answers.shift() : answers[0])(...request);
}

export const cutAt =
  (bytes, answer = ranged) =>
  (request, body) => ({ ...answer(request, body), cutAt: bytes });

export const reset = (request) => void request.destroy();
