// Each workload takes a Random and a folder, and gives bytes that must be the same whenever it is repeated.
import assert from 'node:assert/strict';
import { stat, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import * as ht from 'halftensor';

const DTYPES = ['float16', 'bfloat16', 'float32'];

/** Every scale up to `limit` is as likely as any other. */
export const anySize = (g, limit) => Math.ceil(limit ** (g.between(1, 1000) / 1000));

const matrix = (g, rows, columns) => ht.rand([rows, columns], { seed: g.below(1e6), dtype: g.pick(DTYPES) });

const computation = (compute) => (g) => ht.scope(() => compute(g).toBytes());

async function withFile(g, folder, use) {
  const path = join(folder, `table.${g.pick(['safetensors', 'npy', 'npz'])}`);
  const table = ht.scope(() => matrix(g, anySize(g, 4000), 96));
  try {
    await ht.save(path, table);
    return await use(path, table);
  } finally {
    table.dispose();
  }
}

export const WORKLOADS = {
  // The same shapes each time, as a model has, so that each freed block meets a request of its own size.
  fixedShapes: computation((g) => {
    const x = ht.full([4096, 256], g.below(100));
    return x.add(1).rmsNorm().linear(x.slice(':64')).mean(0);
  }),
  elementwise: computation((g) => {
    const x = matrix(g, anySize(g, 2000), anySize(g, 2000));
    return x.transpose().mul(x.slice(':', 0)).gelu().to(g.pick(DTYPES));
  }),
  reductions: computation((g) => {
    const x = matrix(g, anySize(g, 2000), anySize(g, 2000));
    return ht.concat([x.sum(0), x.variance(1), x.softmax().max(0), x.rmsNorm().mean(1)], 0);
  }),
  products: computation((g) => {
    const inner = anySize(g, 1500);
    return matrix(g, anySize(g, 400), inner).linear(matrix(g, anySize(g, 1500), inner));
  }),
  quantized: computation((g) => {
    const inner = 256 * anySize(g, 6);
    const weight = matrix(g, anySize(g, 1500), inner).quantize(g.pick(['q8_0', 'q4_0', 'q4_k', 'q6_k']));
    return matrix(g, anySize(g, 400), inner).linear(weight);
  }),
  search: computation((g) => {
    const metric = g.pick(['dot', 'cosine', 'l2']);
    return matrix(g, anySize(g, 50000), 64).search(matrix(g, anySize(g, 30), 64), 10, { metric }).values;
  }),
  attention: computation((g) => {
    const heads = (count, length) => matrix(g, count * length, 32).reshape([1, count, length, 32]);
    const cache = heads(2, anySize(g, 1500));
    return ht.attention(heads(4, anySize(g, 200)), cache, cache.flip(2), { causal: true });
  }),
  images: computation((g) => {
    const channels = anySize(g, 32);
    const x = matrix(g, channels, 4096)
      .reshape([channels, 64, 64])
      .resize([anySize(g, 150), anySize(g, 150)]);
    const weight = matrix(g, anySize(g, 64), 9 * channels).reshape([-1, channels, 3, 3]);
    return x.conv2d(weight, { padding: 1 }).maxPool2d(3, { padding: 'same' });
  }),
  fourier: computation((g) => matrix(g, anySize(g, 20), anySize(g, 50000)).rfft()),
  arrays: computation((g) => {
    const x = matrix(g, anySize(g, 1000), anySize(g, 40));
    const kept = x.select(x.median(1).greater(0.4));
    const { s, vh } = ht.linalg.svd(kept);
    return ht.einsum('k,kd,nd->n', s, vh, x).cummax().unique().values;
  }),
  sorting: computation((g) => matrix(g, anySize(g, 50), anySize(g, 5000)).argSort(-1)),

  errors: computation((g) => {
    const x = matrix(g, 3, anySize(g, 100000));
    const mistakes = {
      SHAPE: () => x.exp().matmul(ht.zeros([0, 2])),
      INDEX: () => x.take(ht.tensor([0, 3], { dtype: 'int32' }), 0),
      DTYPE: () => ht.tensor(['text']).add(x),
      OUT_OF_MEMORY: () => ht.zeros([10000, 10000, 100]),
    };
    for (const [code, mistake] of Object.entries(mistakes)) assert.throws(() => ht.scope(mistake), { code });
    return x;
  }),

  load: (g, folder) =>
    withFile(g, folder, async (path, table) => {
      const dtype = g.pick(DTYPES);
      const loaded = await ht.loadTensor(path, { dtype });
      const bytes = loaded.toBytes();
      loaded.dispose();
      assert.ok(
        Buffer.compare(
          bytes,
          ht.scope(() => table.to(dtype).toBytes()),
        ) === 0,
        'a load changed values',
      );
      return bytes;
    }),
  failedLoads: (g, folder) =>
    withFile(g, folder, async (path, table) => {
      const controller = new AbortController();
      const onProgress = () => controller.abort();
      await assert.rejects(ht.load(path, { signal: controller.signal, onProgress }), { name: 'AbortError' });
      await truncate(path, (await stat(path)).size - 30);
      await assert.rejects(ht.load(path), { code: 'FORMAT' });
      return table.toBytes();
    }),
};
