import * as ht from 'halftensor';
import { blobBytes, describeAndDispose, expectError, failureOf, fixture, trickle } from './support.js';

await ht.init();

const tensors = { first: ht.ones([600, 1000]), second: ht.ones([1500, 1000]) };
const files = {
  safetensors: await blobBytes(await ht.toBlob(tensors)),
  npz: await blobBytes(await ht.toBlob(tensors, { format: 'npz' })),
};
const SOURCES = {
  buffer: (bytes) => bytes,
  Blob: (bytes) => new Blob([bytes]),
  Response: (bytes) => trickle(bytes, 100_001),
};

const calls = Object.keys(files).flatMap((format) => [
  [`toBlob as ${format}`, (options) => ht.toBlob(tensors, { format, ...options })],
  ...Object.entries(SOURCES).map(([kind, wrap]) => [
    `load of a ${format} ${kind}`,
    async (options) => (await ht.load(wrap(files[format]), { dtype: 'float16', ...options })).dispose(),
  ]),
  [
    `read of ${format} rows`,
    async (options) => {
      const file = await ht.open(files[format]);
      try {
        (await file.read('second', { rows: [1, 1400], ...options })).dispose();
      } finally {
        await file.close();
      }
    },
  ],
]);

describe('progress and cancellation', () => {
  test.each(calls)('%s counts up to its total', async (_, call) => {
    const reports = [];
    await call({ onProgress: (report) => reports.push(report) });
    const counts = reports.map(({ loaded }) => loaded);
    expect(new Set(counts).size).toBeGreaterThan(3);
    expect(counts).toEqual([...counts].sort((a, b) => a - b));
    expect(counts.at(-1)).toBeGreaterThan(5e6);
    expect(reports.filter(({ total }) => total !== null && total !== counts.at(-1))).toEqual([]);
    expect(reports.at(-1).total).toBe(counts.at(-1));
  });

  test.each(calls)("%s rejects with the signal's reason, and frees what it took", async (_, call) => {
    const reason = new Error('enough');
    const controller = new AbortController();
    const onProgress = ({ loaded }) => loaded > 3e6 && controller.abort(reason);
    expect(await failureOf(() => call({ signal: controller.signal, onProgress }))).toBe(reason);
    expect(await failureOf(() => call({ signal: controller.signal }))).toBe(reason);
  });

  test.each(calls)("%s passes on the callback's own error", async (_, call) => {
    const error = new RangeError('mine');
    const onProgress = ({ loaded }) => {
      if (loaded > 3e6) throw error;
    };
    expect(await failureOf(() => call({ onProgress }))).toBe(error);
  });

  test("the total of a whole safetensors file is the file's size", async () => {
    let last;
    (await ht.load(files.safetensors, { onProgress: (report) => (last = report) })).dispose();
    expect(last).toEqual({ loaded: files.safetensors.length, total: files.safetensors.length });
  });

  test('a timer can cancel a load from memory, which never waits for anything', async () => {
    const controller = new AbortController();
    const onProgress = () => {
      setTimeout(() => controller.abort('late'));
      for (const until = Date.now() + 40; Date.now() < until;);
    };
    expect(await failureOf(() => ht.load(files.safetensors, { signal: controller.signal, onProgress }))).toBe(
      'late',
    );
  });

  test('a stalled download can be cancelled, and its stream is too', async () => {
    let cancelled;
    const done = new Promise((resolve) => (cancelled = resolve));
    const body = new ReadableStream({
      start: (stream) => stream.enqueue(files.safetensors.slice(0, 5000)),
      cancel: () => cancelled('cancelled'),
    });
    const error = await failureOf(() => ht.load(new Response(body), { signal: AbortSignal.timeout(20) }));
    expect([error.name, await done]).toEqual(['TimeoutError', 'cancelled']);
  });

  test('a download that breaks is an IO error', async () => {
    const start = (stream) => stream.enqueue(files.safetensors.slice(0, 5000));
    const pull = (stream) => stream.error(new TypeError('connection reset'));
    await expectError(
      () => ht.load(new Response(new ReadableStream({ start, pull }))),
      'IO',
      /truncated.*connection reset/,
    );
  });

  test('a cancelled read leaves an open response usable', async () => {
    const bytes = await fixture('npy/vector.npy');
    let stream;
    const body = new ReadableStream({
      start: (controller) => (stream = controller).enqueue(bytes.slice(0, 130)),
    });
    const file = await ht.open(new Response(body));
    expect((await failureOf(() => file.read('arr_0', { signal: AbortSignal.timeout(20) }))).name).toBe(
      'TimeoutError',
    );
    stream.enqueue(bytes.slice(130));
    expect(describeAndDispose(await file.read('arr_0'))).toEqual(
      describeAndDispose(await ht.loadTensor(bytes)),
    );
    await file.close();
  });
});
