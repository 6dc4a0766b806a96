import { onNewHeap } from './support.js';

test('a million tensors made and dropped in scopes leave physicalBytes flat', async () => {
  const { warm, end } = await onNewHeap((ht) => {
    function churn(tensors) {
      for (let i = 0; i < tensors / 4; i++) {
        ht.scope(
          () =>
            void ht
              .zeros([1 + (i % 97), 2])
              .transpose()
              .add(1)
              .to('float16'),
        );
      }
      return ht.memory();
    }
    // Long enough to fill the sanitized build's quarantine of freed blocks.
    return { warm: churn(200_000), end: churn(1_000_000) };
  });
  expect(end).toEqual({ ...warm, totalBytes: 0, totalCount: 0 });
});

test('handles dropped with no scope come back after garbage collection, and held ones stay', async () => {
  const outcome = await onNewHeap(async (ht, { collect }) => {
    let deallocations = 0;
    function drop() {
      for (let i = 0; i < 100; i++) {
        ht.zeros([1000]).flip();
        ht.scope(() => ht.zeros([10]));
        ht.scope(() => void ht.zeros([10]).keep());
        new ht.Pointer(10).retainReference().withDeallocator(() => deallocations++);
      }
      return ht.arange(4).slice('2:');
    }
    const held = drop();
    const dropped = ht.memory().totalCount;
    await collect();
    return { dropped, left: ht.memory().totalCount, held: held.toArray(), deallocations };
  });
  expect(outcome).toEqual({ dropped: 401, left: 1, held: [2, 3], deallocations: 100 });
});

test('storage that has given out a typed array is not collected', async () => {
  const outcome = await onNewHeap(async (ht, { collect }) => {
    const make = () => ht.full([64], 7, { dtype: 'uint8' });
    const ways = [
      () => make().view(),
      () => make().view().subarray(8),
      () => ht.scope(() => make().view()),
      () => new ht.Pointer(64).fill(7).asByteBuffer(),
      () => {
        const part = make().slice('8:');
        const array = part.view();
        part.dispose();
        return array;
      },
    ];
    const arrays = ways.map((way) => way());
    await collect();
    const left = ht.memory().totalCount;
    // These would take the place of any that was freed.
    for (let i = 0; i < 100; i++) ht.zeros([64], { dtype: 'uint8' });
    return { left, values: arrays.map((array) => [...new Set(array)]) };
  });
  expect(outcome).toEqual({ left: 5, values: Array(5).fill([7]) });
});

test('a collected view does not keep such storage from being disposed, and nothing is freed twice', async () => {
  const counts = await onNewHeap(async (ht, { collect }) => {
    const parent = ht.zeros([2, 2]);
    (() => {
      parent.view();
      parent.get(0);
      ht.zeros([1]).dispose();
      new ht.Pointer(1).getPointer().deallocate();
    })();
    await collect();
    const before = ht.memory().totalCount;
    parent.dispose();
    return [before, ht.memory().totalCount];
  });
  expect(counts).toEqual([1, 0]);
});

test('100,000 caught errors leak none of the heap, counted or not', async () => {
  const { warm, end } = await onNewHeap((ht, { failureOf }) => {
    // Shapes of this rank take blocks of their own, which a careless unwinding would leak.
    const [a, b] = [3, 4].map((size) => ht.zeros([...Array(30).fill(1), 2, size]));
    function fail(times) {
      for (let i = 0; i < times; i++) {
        if (failureOf(() => a.add(b)).code !== 'SHAPE') throw new Error('the call did not fail');
      }
      return ht.memory();
    }
    // ASan's quarantine and its pools take about 150,000 to fill.
    return { warm: fail(300_000), end: fail(100_000) };
  });
  expect(end).toEqual(warm);
});
