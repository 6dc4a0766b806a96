// Working memory is not in the accounts, so these watch the size of a new heap.
import { inNode } from '../../support/child.js';
import { skipIfSanitized } from '../../support/skip.js';

const MEBIBYTE = 2 ** 20;

/** How much each operation grows the heap. Each operand takes 64 MiB, and twice that if widened. */
async function growths(ht) {
  await ht.init({ threads: 2 });
  const table = ht.ones([16384, 2048], { dtype: 'float16' });
  const columns = table.transpose();
  const [row, column] = [table.get(0), columns.get(0)];
  const cache = table.reshape([1, 2048, 16, 1024]).swapAxes(1, 2);
  const long = ht.ones([1, 1, 8192, 1], { dtype: 'bfloat16' });
  const blocks = table.quantize('q4_0');
  const planes = table.reshape([8, 2048, 2048]);
  const operations = {
    linear: () => row.linear(table),
    'matmul of a vector': () => column.matmul(table),
    'matmul, transposed': () => table.slice(':8').matmul(columns),
    'matmul in float64': () => row.to('float64').matmul(columns),
    quantize: () => table.quantize('q4_0'),
    'linear with blocks': () => table.slice(':8').linear(blocks),
    'linear with blocks, in float64': () => table.slice(':8').to('float64').linear(blocks),
    search: () => table.search(row, 5, { metric: 'cosine' }),
    'search of strided rows': () => columns.search(column, 5),
    'attention on a strided cache': () => ht.attention(cache.slice(':', ':', ':1'), cache, cache),
    // All its scores would take 256 MiB.
    'attention on a long sequence': () => ht.attention(long, long, long, { causal: true }),
    // All its patches would take 72 MiB.
    conv2d: () => planes.conv2d(ht.ones([1, 8, 3, 3]), { stride: 4 }),
    'conv2d with large weights': () =>
      table
        .slice(':1')
        .reshape([32, 8, 8])
        .conv2d(table.reshape([-1, 32, 8, 8])),
    'depthwise conv2d': () => planes.conv2d(ht.ones([8, 1, 3, 3]), { stride: 4, groups: 8 }),
    maxPool2d: () => planes.maxPool2d(5, { stride: 4, padding: 2 }),
    resize: () => table.resize([2000, 300], { mode: 'bicubic', antialias: true }),
    rfft: () => table.rfft({ n: 64 }),
    sum: () => columns.sum(1),
    variance: () => table.variance(),
    logSumExp: () => table.logSumExp(0),
    argMax: () => columns.argMax(0),
    'sum without NaN': () => columns.sum(0, { skipNaN: true }),
    median: () => table.median(1),
    'einsum of a product': () => ht.einsum('ij,j->i', table, row),
    fillWhere: () => table.fillWhere(row.greater(1), 0),
    allClose: () => table.allClose(table),
  };
  return Object.entries(operations).map(([name, operation]) => {
    const before = ht.memory().physicalBytes;
    ht.scope(() => void operation());
    return [name, ht.memory().physicalBytes - before];
  });
}

const unsanitized = skipIfSanitized('ASan holds freed blocks back, so its heap always grows');

unsanitized.test('no operation copies a whole operand, and attention keeps few scores', async () => {
  const grown = await inNode(growths);
  // The heap grows in steps, and products keep their workspaces.
  expect(grown.filter(([, bytes]) => bytes > 32 * MEBIBYTE)).toEqual([]);
});

/** What an operation takes beyond its operand and its result, on eight threads. */
async function scratchOf(ht, { shape, dtype, call }) {
  await ht.init({ threads: 8 });
  const x = ht.scope(() => ht.rand(shape.slice(-1), { seed: 1 }).mul(200).to(dtype)).broadcastTo(shape);
  const before = ht.memory();
  new Function('x', `return ${call}`)(x);
  const after = ht.memory();
  return after.physicalBytes - before.physicalBytes - (after.totalBytes - before.totalBytes);
}

const NEEDS = [
  ['x.std(1)', 'float16', [2e7, 2], 0],
  ['x.max(1)', 'uint8', [2e7, 2], 0],
  ['x.logSumExp(0)', 'float32', [2, 1e7], 0],
  ['x.softmax(0)', 'float16', [2, 1e7], 0],
  ['x.layerNorm()', 'float64', [4e6, 2], 0],
  ['x.transpose([2, 0, 1]).resize([224, 224], { antialias: true })', 'uint8', [3000, 4000, 4], 0],
  ['x.sort()', 'uint8', [2, 2e7], 0],
  ['x.argSort()', 'float32', [2, 4e6], 32e6],
  ['x.topK(2e6)', 'float32', [2, 2e6], 64e6],
  ['x.search(x.get(0), 3e6)', 'float32', [3e6, 2], 48e6],
];
for (const [call, dtype, shape, needed] of NEEDS) {
  unsanitized.test(`${call} of ${dtype} [${shape}] takes the scratch that it needs`, async () => {
    const scratch = await inNode(scratchOf, { input: { shape, dtype, call } });
    expect(scratch).toBeLessThan(needed + 32 * MEBIBYTE);
  });
}
