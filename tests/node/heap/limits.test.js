import { skipIfSanitized } from '../../support/skip.js';
import { onNewHeap } from './support.js';

test('a view() taken before the heap grows by 500 MB still reads and writes its tensor', async () => {
  const outcome = await onNewHeap((ht) => {
    const tensor = ht.tensor([1, 2, 3]);
    const view = tensor.view();
    const before = ht.memory().physicalBytes;
    ht.zeros([520e6], { dtype: 'uint8' });
    view[0] = 10;
    tensor.setFloat(30, 2);
    return { growth: ht.memory().physicalBytes - before, view: [...view], tensor: tensor.toArray() };
  });
  expect(outcome.growth).toBeGreaterThanOrEqual(500e6);
  expect(outcome).toMatchObject({ view: [10, 2, 30], tensor: [10, 2, 30] });
});

test('tensors above 2 GiB read, write, convert and search correctly', async () => {
  const outcome = await onNewHeap(
    async (ht) => {
      const addressOf = (tensor) => ht.scope(() => tensor.pointer().address());
      const ballast = [];
      // Ever smaller blocks, so that no gap below 2 GiB is left for even a small tensor.
      for (const bytes of [2 ** 26, 2 ** 16, 1024]) {
        do ballast.push(ht.zeros([bytes], { dtype: 'uint8' }));
        while (addressOf(ballast.at(-1)) < 2 ** 31);
      }

      const [count, width] = [20_000, 16];
      const values = Float32Array.from({ length: count * width }, (_, i) => (i % 7) - 3);
      const rows = ht.tensor(values, { shape: [count, width] }).set(50, 12_345);
      rows.view()[777 * width] = 100;
      const halves = ['float16', 'bfloat16'].map((dtype) => rows.to(dtype));
      values.fill(50, 12_345 * width, 12_346 * width)[777 * width] = 100;
      const matches = (tensor) => tensor.toTypedArray().every((value, i) => value === values[i]);

      const pointer = new ht.TfLiteBFloat16(halves[1].pointer()).position(777 * width);
      const text = 'é'.repeat(1000);
      const loaded = await ht.loadTensor(await ht.toBlob({ rows: halves[0] }));
      return {
        lowest: Math.min(...[rows, ...halves, loaded].map(addressOf)),
        match: [rows, ...halves, halves[0].flip().to('float64').flip(), loaded].map(matches),
        best: [rows, ...halves].map((table) => table.search(ht.ones([width]), 2).indices.toArray()),
        pointed: [pointer.value(), pointer.asBuffer()[0], ht.Pointer.memchr(pointer, 0x42, 2).address() % 2],
        textSurvives: ht.tensor([text, 'b']).flip().clone().getObject(1) === text,
      };
    },
    { threads: 2 },
  );
  expect(outcome.lowest).toBeGreaterThanOrEqual(2 ** 31);
  expect(outcome).toMatchObject({
    match: Array(5).fill(true),
    best: Array(3).fill([12_345, 777]),
    pointed: [100, 0x42c8, 1],
    textSurvives: true,
  });
});

const unsanitized = skipIfSanitized("ASan's allocator gives no block of this size");

unsanitized.test('one tensor may be larger than 2 GiB', async () => {
  const outcome = await onNewHeap((ht) => {
    const size = 2 ** 31 + 64;
    const large = ht.zeros([size], { dtype: 'uint8' }).setFloat(1, 0).setFloat(2, -1);
    const pointer = large.pointer().position(size - 2);
    pointer
      .getPointer()
      .limit(size - 1)
      .fill(3);
    return {
      ends: large
        .slice(`::-${size - 1}`)
        .to('float16')
        .toArray(),
      tail: [[...pointer.asByteBuffer()], [...large.view().subarray(-2)], large.flip().slice(':2').toArray()],
    };
  });
  expect(outcome).toEqual({
    ends: [2, 1],
    tail: [
      [3, 2],
      [3, 2],
      [2, 3],
    ],
  });
});

test('a full heap throws OUT_OF_MEMORY, loses nothing, and works again after a dispose()', async () => {
  const outcome = await onNewHeap((ht, { failureOf }) => {
    const held = [];
    const mark = (i) => 1 + (i % 200);
    const failures = [2 ** 27, 2 ** 22, 2 ** 17, 2 ** 12].map((bytes) =>
      failureOf(() => {
        for (;;) held.push(ht.full([bytes], mark(held.length), { dtype: 'uint8' }));
      }),
    );
    const full = ht.memory();
    failures.push(
      failureOf(() => held[0].add(1)),
      failureOf(() => new ht.Pointer(2 ** 27)),
    );
    const afterFailures = ht.memory();
    const printed = `${held[0]}`;
    const spoiled = held.filter(
      (tensor, i) => tensor.getFloat(0) !== mark(i) || tensor.getFloat(-1) !== mark(i),
    );
    for (const tensor of held.splice(0, 2)) tensor.dispose();
    const sum = ht
      .ones([2 ** 24])
      .sum()
      .item();
    return { failures, full, afterFailures, printed, spoiled: spoiled.length, sum };
  });
  const { failures, full } = outcome;
  expect(failures.map(({ code }) => code)).toEqual(Array(6).fill('OUT_OF_MEMORY'));
  expect(failures[4].message).toMatch(new RegExp(`^add: .*${2 ** 27}.*${full.totalBytes}.*${full.maxBytes}`));
  for (const { message } of failures) expect(message).toMatch(/scope\(\) or dispose\(\)/);
  expect(full.maxBytes - full.physicalBytes).toBeLessThan(2 ** 26);
  expect(outcome.afterFailures).toMatchObject({ totalBytes: full.totalBytes, totalCount: full.totalCount });
  expect(outcome).toMatchObject({
    printed: expect.stringContaining('[1, 1, 1, ..., 1, 1, 1]'),
    spoiled: 0,
    sum: 2 ** 24,
  });
});

test('a factorisation whose working memory does not fit is refused, and leaks none', async () => {
  const outcome = await onNewHeap((ht, { failureOf }) => {
    const tall = ht.ones([1, 2]).broadcastTo([2e8, 2]);
    const square = ht.ones([1, 1]).broadcastTo([30_000, 30_000]);
    const before = ht.memory();
    const calls = [() => ht.linalg.det(square), () => ht.linalg.lstsq(tall, tall)];
    return { codes: calls.map((call) => failureOf(call).code), before, after: ht.memory() };
  });
  expect(outcome.codes).toEqual(['OUT_OF_MEMORY', 'OUT_OF_MEMORY']);
  expect(outcome.after).toEqual({ ...outcome.before, peakBytes: expect.any(Number) });
});

test('asking for 40 GB throws OUT_OF_MEMORY and changes nothing', async () => {
  const outcome = await onNewHeap((ht, { failureOf }) => {
    const kept = ht.tensor([1, 2]);
    const before = ht.memory();
    const failures = [() => ht.zeros([1e10]), () => ht.Pointer.malloc(4e10), () => kept.tile([5e9])].map(
      failureOf,
    );
    return { failures, before, after: ht.memory(), sum: kept.sum().item() };
  });
  expect(outcome.failures.map(({ code }) => code)).toEqual(Array(3).fill('OUT_OF_MEMORY'));
  expect(outcome.failures[0].message).toContain('40000000000');
  expect(outcome).toMatchObject({ after: outcome.before, sum: 3 });
});

test('maxBytes may be reached but not passed, and views and reads still work there', async () => {
  const outcome = await onNewHeap(
    (ht, { failureOf }) => {
      const [first, second] = [ht.zeros([200]), new ht.Pointer(224)];
      const failures = [() => ht.zeros([1]), () => first.exp(), () => ht.Pointer.malloc(1)].map(failureOf);
      const last = first.fill(2).copyFrom(first.flip()).slice('-1:').toArray();
      second.close();
      return { failures, last, size: ht.zeros([56]).size, memory: ht.memory() };
    },
    { threads: 1, maxBytes: '1k' },
  );
  expect(outcome.failures.map(({ code }) => code)).toEqual(Array(3).fill('OUT_OF_MEMORY'));
  expect(outcome.failures[1].message).toMatch(/^exp: .*800.*1024.*maxBytes is 1024/);
  expect(outcome).toMatchObject({ last: [2], size: 56, memory: { maxBytes: 1024, peakBytes: 1024 } });
});

test('a JTensor too large for a string refuses its JSON form', async () => {
  const failure = await onNewHeap((ht, { failureOf }) => {
    const snapshot = ht.JTensor.create(ht.zeros([420e6], { dtype: 'uint8' }));
    return failureOf(() => snapshot.toJSON());
  });
  expect(failure).toEqual({ code: 'OUT_OF_MEMORY', message: expect.stringContaining('400000000') });
});
