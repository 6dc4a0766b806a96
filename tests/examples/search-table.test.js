import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as ht from 'halftensor';
import { execute } from '../support/child.js';

const folder = mkdtempSync(join(tmpdir(), 'halftensor-'));
const file = join(folder, 'model.safetensors');
const start = async (...args) =>
  (await execute(process.execPath, ['examples/search-table.js', ...args])).stdout;

beforeAll(async () => {
  await ht.init();
  const directions = (degrees) =>
    degrees.map((angle) => [Math.cos, Math.sin].map((f) => f((angle * Math.PI) / 180)));
  const tensors = {
    large: ht.tensor(directions([0, 90, 10, 170])),
    small: ht.tensor(directions([0, 5, 80])),
    bias: ht.zeros([99]),
  };
  await ht.save(file, tensors);
  for (const tensor of Object.values(tensors)) tensor.dispose();
});

afterAll(() => rmSync(folder, { recursive: true }));

test('with no file, it searches a generated table in three dtypes', async () => {
  const output = await start();
  expect(output).toMatch(/^float32 +153\.6 MB .* 10\/10 +0 /m);
  expect(output).toMatch(/^float16 +76\.8 MB .*\/10 +0 /m);
  expect(output).toMatch(/^bfloat16 +76\.8 MB .*\/10 +0 /m);
});

test.each([
  [[], '4/4  0 2 1 3'],
  [['3'], '4/4  3 1 2 0'],
  [['small'], '3/3  0 1 2'],
  [['small', '2'], '3/3  2 1 0'],
])('a file with %j gives the rows in order of angle', async (args, ending) => {
  const lines = (await start(file, ...args)).split('\n').filter((line) => /^b?float/.test(line));
  expect(lines.map((line) => line.slice(-ending.length))).toEqual([ending, ending, ending]);
});

test.each([
  [['bias'], /no matrix of floats named bias\. Its largest are: large, small/],
  [['small', '3'], /no row 3: small has 3/],
  [['small', 'first'], /Usage: npm start/],
])('a file with %j fails with a plain message', async (args, message) => {
  await expect(start(file, ...args)).rejects.toThrow(message);
});
