// A file that changes while it is open is an IO error, and never a tensor mixed from both.
import { chmodSync, openAsBlob, renameSync, rmSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as ht from 'halftensor';
import { expectError } from '../../api/files/support.js';
import { serve } from '../../support/server.js';
import {
  cutAt,
  expectRows,
  expectWhole,
  inTurn,
  LARGE,
  ranged,
  SERVERS,
  withHeaders,
  withServer,
} from './servers.js';
import { scratchFolders } from './support.js';

const newFolder = scratchFolders();
const REWRITTEN = Buffer.from(LARGE.safetensors).fill(0, 1000);

function newFile() {
  const path = join(newFolder(), 'a.safetensors');
  writeFileSync(path, LARGE.safetensors);
  return path;
}

describe('a file on disk', () => {
  test.each([
    ['is rewritten', (path) => writeFileSync(path, REWRITTEN)],
    ['is overwritten in place', (path) => writeFileSync(path, REWRITTEN, { flag: 'r+' })],
    ['shrinks', (path) => truncateSync(path, 3e6)],
  ])('is refused once it %s', async (_, change) => {
    const path = newFile();
    const [file, blob] = [await ht.open(path), await ht.open(await openAsBlob(path))];
    change(path);
    for (const dtype of [undefined, 'float16']) {
      await expectError(() => file.read('second', { dtype }), 'IO', /changed since it was opened/);
    }
    await expectError(() => blob.read('second'), 'IO');
    await Promise.all([file.close(), blob.close()]);
  });

  test('is refused if it changes during a load', async () => {
    const path = newFile();
    const onProgress = ({ loaded }) => loaded > 1e6 && writeFileSync(path, REWRITTEN, { flag: 'r+' });
    await expectError(() => ht.load(path, { onProgress }), 'IO', /changed/);
  });

  test.each([
    ['saved over', (path) => ht.save(path, {})],
    ['renamed', (path) => renameSync(path, `${path}.old`)],
    ['removed', (path) => rmSync(path)],
    ['made read-only', (path) => chmodSync(path, 0o444)],
  ])('is still read after it is %s, which leaves its bytes alone', async (_, change) => {
    const path = newFile();
    const file = await ht.open(path);
    await change(path);
    await expectRows(file, 'second', 1990, 2000);
    await file.close();
  });
});

describe('a file on a server', () => {
  const [EARLY, LATE] = [1e12, 2e12].map((time) => ({ 'Last-Modified': new Date(time).toUTCString() }));
  const saying =
    (headers, answer = ranged) =>
    (request, body) =>
      withHeaders(answer(request, body), headers);
  const CHANGES = [
    ['a strong ETag', saying({ ETag: '"1"' }), saying({ ETag: '"2"' })],
    ['a weak ETag', saying({ ETag: 'W/"1"' }), saying({ ETag: 'W/"2"' })],
    ['an ETag with no quotes', saying({ ETag: '1' }), saying({ ETag: '2' })],
    ['its date', saying(EARLY), saying(LATE)],
    [
      'its date, under one weak ETag',
      saying({ ETag: 'W/"1"', ...EARLY }),
      saying({ ETag: 'W/"1"', ...LATE }),
    ],
    [
      'its ETag, once it is compressed',
      saying({ ETag: '"1"' }),
      saying({ ETag: '"2"' }, SERVERS['compresses the reply']),
    ],
    ['its size', ranged, (request, body) => ranged(request, body.subarray(1))],
    ['a size below the range', ranged, (request, body) => ranged(request, body.subarray(0, 1000))],
    ...['hides Content-Range', 'compresses the reply', 'sends no length'].map((kind) => [
      `the ETag of a server that ${kind}`,
      ...['W/"1"', 'W/"2"'].map((ETag) => saying({ ETag }, SERVERS[kind])),
    ]),
  ];

  test.each(CHANGES)('is seen to change between reads by %s', (_, before, after) => {
    let answer = before;
    return withServer(
      (...request) => answer(...request),
      async (url) => {
        const file = await ht.open(`${url}safetensors`);
        await expectRows(file, 'second', 10, 20);
        answer = after;
        await expectError(() => file.read('second'), 'IO', /changed on the server/);
        await file.close();
      },
    );
  });

  test.each(CHANGES)('is seen to change within a download by %s', (_, before, after) =>
    withServer(inTurn(cutAt(1e6, before), after), (url) =>
      expectError(() => ht.load(`${url}safetensors`), 'IO', /changed on the server/),
    ),
  );

  test('is seen to change by what a static server sends', async () => {
    const path = newFile();
    const server = await serve({ root: join(path, '..') });
    try {
      const file = await ht.open(`${server.url}a.safetensors`);
      writeFileSync(path, REWRITTEN);
      utimesSync(path, 1e9, 1e9);
      await expectError(() => file.read('second'), 'IO', /changed on the server/);
      await file.close();
    } finally {
      await server.close();
    }
  });

  const compressed = SERVERS['compresses the reply'];
  const compressedCopy = saying({ ETag: '"gz"', ...LATE }, compressed);

  test.each([
    [
      'mirrors give one strong ETag two dates',
      saying({ ETag: '"1"', ...EARLY }),
      saying({ ETag: '"1"', ...LATE }),
    ],
    ['compression weakens its ETag', saying({ ETag: 'W/"1"' }, compressed), saying({ ETag: '"1"' })],
    [
      'its compressed copy has validators of its own',
      compressedCopy,
      (request, body) =>
        (request.headers.range ? saying({ ETag: '"1"', ...EARLY }) : compressedCopy)(request, body),
    ],
  ])('has not changed because %s', (_, before, after) =>
    withServer(inTurn(cutAt(1e6, before), after), (url) => expectWhole(`${url}safetensors`)),
  );
});
