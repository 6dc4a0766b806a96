// Work is split by the number of threads, so odd shapes and layouts are where the bits could differ.
import { inNode } from '../../support/child.js';

async function digests(ht, threads) {
  const { createHash } = await import('node:crypto');
  await ht.init({ threads });
  let state = 1;
  const below = (count) => (state = (state * 48271) % 2147483647) % count;
  const pick = (...items) => items[below(items.length)];
  const operand = (...shape) => {
    const options = {
      seed: below(1000),
      dtype: pick('float16', 'bfloat16', 'float32', 'float32', 'float64'),
    };
    return pick(true, true, false)
      ? ht.rand(shape, options).sub(0.5)
      : ht.rand(shape.toReversed(), options).transpose();
  };
  const rows = () => pick(1, 2, 5, 7, 13, 70, 263);
  const wide = () => 150 + below(500);
  const operations = {
    matmul: (depth) => operand(rows(), depth).matmul(operand(depth, wide()), { dtype: 'float32' }),
    narrowMatmul: (depth) => operand(wide(), depth).matmul(operand(depth, pick(1, 3, 9))),
    batchedMatmul: (depth) => operand(3, rows(), depth).matmul(operand(pick(1, 3), depth, 67)),
    linear: (depth) => operand(rows(), depth).to('float32').linear(operand(1031, depth), operand(1031)),
    search: (count) => {
      const metric = pick('dot', 'cosine', 'l2');
      const { values, indices } = operand(9 * count, 37).search(operand(pick(1, 3, 20), 37), 9, { metric });
      return ht.stack([values, indices]);
    },
    attention: (keys) => {
      const [q, k, v] = [operand(1, 4, rows(), 24), operand(1, 2, keys, 24), operand(1, 2, keys, 40)];
      return ht.attention(q.to('float32'), k, v, { causal: pick(true, false) });
    },
    fewQueries: (keys) => {
      const [q, k, v] = [
        operand(1, 7, pick(1, 2, 5), 32),
        operand(1, 1, 9 * keys, 32),
        operand(1, 1, 9 * keys, 48),
      ];
      return ht.attention(q.to('float32'), k, v, { causal: true });
    },
    sample: (count) => operand(count, 301).sample({ topP: 0.9, topK: pick(0, 50), seed: count }),
    rope: (count) => operand(5, count, 128).rope({ interleaved: pick(true, false) }),
    conv: (count) => {
      const groups = pick(1, 1, 2, 20);
      const weight = operand(pick(20, 60), 20 / groups, ...pick([1, 1], [3, 3], [2, 5]));
      const x = operand(pick(1, 2), 20, pick(3, 31), count >> 3);
      return x.conv2d(weight, operand(weight.shape[0]), { groups, padding: 'same', stride: pick(1, 2) });
    },
    convTranspose: (count) => operand(24, count).convTranspose1d(operand(24, 31, 8), { stride: pick(2, 3) }),
    pool: (count) => operand(19, 41, count)[pick('maxPool2d', 'avgPool2d')](pick(2, 3, 35), { stride: 2 }),
    resize: (count) => {
      const x = operand(pick(1, 5), count, 400)
        .mul(255)
        .to(pick('uint8', 'float32', 'float16'));
      return x.resize([wide(), pick(31, 523)], { mode: 'bicubic', antialias: pick(true, false) });
    },
    fourier: (count) =>
      operand(...pick([101, count], [3, 20 * count], [2, 512 * count]), 2)[pick('fft', 'irfft')](),
    smallProducts: (count) => operand(90 * count, 2, 3).matmul(operand(...pick([3, 3], [90 * count, 3, 5]))),
    shortLines: (count) =>
      operand(90 * count, pick(2, 3, 19))[pick('sum', 'softmax', 'argMax', 'cumprod', 'median')](1),
    linalg(count) {
      const square = operand(count >> 2, count >> 2);
      return pick(
        () => ht.linalg.inv(square),
        () => ht.linalg.svd(square).u,
        () => ht.linalg.qr(operand(count, 99)).q,
      )();
    },
    reduction: (count) => operand(count, 521)[pick('sum', 'std', 'logSumExp', 'cumsum')](pick(0, 1, null)),
    lines: (count) => operand(count, 301).to('float32')[pick('softmax', 'normalize')](pick(0, 1)),
    elementwise: (count) => operand(count, 301).to('float32')[pick('exp', 'sin', 'gelu', 'rmsNorm')](),
  };
  const found = { threads: ht.features().threads };
  for (const [name, operation] of Object.entries(operations)) {
    for (let round = 0; round < 10; round++) {
      const bytes = ht.scope(() => operation(wide()).toBytes());
      found[`${name} ${round}`] = createHash('sha1').update(bytes).digest('hex');
    }
  }
  return found;
}

test('random shapes and layouts give the same bits on 1, 2 and 5 threads', async () => {
  const alone = await inNode(digests, { input: 1 });
  for (const threads of [2, 5])
    expect(await inNode(digests, { input: threads })).toEqual({ ...alone, threads });
});
