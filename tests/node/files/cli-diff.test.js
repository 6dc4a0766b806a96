import { join } from 'node:path';
import * as ht from 'halftensor';
import { run } from './command.js';
import { fixturePath, scratchFolders } from './support.js';

await ht.init({ threads: 1 });
const newFolder = scratchFolders();

async function saved(tensors, name = 'a.npz', options = {}) {
  const path = join(newFolder(), name);
  await ht.save(path, tensors, options);
  return path;
}

async function report(...args) {
  const { status, stdout, stderr } = await run('diff', '--json', ...args);
  expect(stderr).toBe('');
  return { status, ...JSON.parse(stdout) };
}

const distance = async (a, b) => (await report(await saved({ x: a }), await saved({ x: b }))).tensors[0];

test('the same values are the same in any format, dtype and order', async () => {
  const [x, y] = [ht.tensor([1, NaN, -Infinity, 0]), ht.tensor([[1, 2]], { dtype: 'int8' })];
  const other = await saved({ y: y.to('float64'), x: x.to('float16') }, 'b.gguf', { metadata: { a: 'b' } });
  expect(await report(await saved({ x, y }), other)).toMatchObject({ status: 0, same: true });
  const shards = fixturePath('sharded');
  const joined = join(newFolder(), 'a.safetensors');
  await run('convert', shards, joined);
  expect((await run('diff', shards, joined)).status).toBe(0);
});

test('the table has the errors, and what only one file has', async () => {
  const a = await saved({
    w: ht.tensor([3, 4]),
    same: ht.ones([1]),
    turned: ht.ones([1, 2]),
    old: ht.ones([1]),
  });
  const b = await saved({
    w: ht.tensor([3, 4.5], { dtype: 'float16' }),
    same: ht.ones([1]),
    turned: ht.ones([2, 1]),
    'new\x1b': ht.ones([1]),
  });
  const { status, stdout } = await run('diff', a, b);
  expect([status, stdout.split('\n').map((line) => line.split(/ {2,}/).join('|'))]).toEqual([
    1,
    [
      'name|dtype|shape|differing|max error|relative RMS',
      'w|float32 -> float16|[2]|1|5.00e-1|1.00e-1',
      'same|float32|[1]|0|0|0',
      'turned|float32|[1, 2] -> [2, 1]|not compared|-|-',
      'only in A: old',
      'only in B: new\\u001b',
      '',
      '3 tensors in both, 2 of them different; 1 only in A, 1 only in B',
      '',
    ],
  ]);
  expect(await report(a, b, '--only', 'same')).toMatchObject({ status: 0, onlyInA: [], onlyInB: [] });
  expect(await report(a, b, '--only', '{same,old}')).toMatchObject({ status: 1, onlyInA: ['old'] });
});

test('a quantised file is measured over chunks of different sizes', async () => {
  const x = ht.randn([9001, 320], { seed: 1 });
  const blocks = x.quantize('q4_0');
  const [values, decoded] = [x, blocks.dequantize()].map((tensor) => tensor.toTypedArray());
  let [worst, errors, squares] = [0, 0, 0];
  values.forEach((value, i) => {
    const error = value - decoded[i];
    if (error * error > worst * worst) worst = error;
    errors += error * error;
    squares += value * value;
  });
  const { tensors } = await report(
    await saved({ x }, 'a.npz', { compress: true }),
    await saved({ x: blocks }, 'b.gguf'),
  );
  expect(tensors[0]).toMatchObject({ dtypes: ['float32', 'q4_0'], maxError: Math.abs(worst) });
  expect(tensors[0].relativeRms).toBeCloseTo(Math.sqrt(errors / squares), 7);
});

test('no difference hides in NaN, in a large integer, in a sign or in text', async () => {
  const of = (dtype, ...values) => ht.tensor(values, { dtype });
  expect(await distance(of('float32', 1, 2), of('float32', 1, NaN))).toMatchObject({
    differing: 1,
    maxError: 'Infinity',
  });
  expect(await distance(of('int64', 2n ** 60n), of('int64', 2n ** 60n + 1n))).toMatchObject({
    differing: 1,
    maxError: 1,
  });
  expect(await distance(of('int64', 2n ** 60n), of('uint64', 2n ** 60n + 1n))).toMatchObject({
    differing: 1,
    maxError: 1,
  });
  expect(await distance(of('int8', -1), of('uint64', 2n ** 64n - 1n))).toMatchObject({
    differing: 1,
    maxError: 2 ** 64,
  });
  expect(await distance(of('float32', 0), of('float32', 1))).toMatchObject({ relativeRms: 'Infinity' });
  expect(await distance(of('string', 'a', 'b'), of('string', 'a', 'c'))).toMatchObject({
    differing: 1,
    maxError: null,
  });
  expect(await distance(of('string', '1'), of('int8', 1))).toMatchObject({ differing: null });
  expect(await distance(ht.zeros([0, 2]), ht.zeros([0, 2]))).toMatchObject({ differing: 0 });
});

test('trouble is 2, as for `diff`', async () => {
  const a = await saved({ x: ht.ones([1]) });
  expect(await run('diff', a, 'absent.npy')).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/no such file/),
  });
  expect((await run('diff', a)).status).toBe(2);
});
