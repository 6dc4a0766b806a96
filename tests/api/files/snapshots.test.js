// A file holds the values at the call, whatever is written to its tensors while it is being made.
import * as ht from 'halftensor';

await ht.init();

const counting = (count) => ht.arange(0, count, 1, { dtype: 'int32' });

async function expectHeld(blob, wanted) {
  const copy = await ht.loadTensor(blob);
  expect(copy.equals(wanted)).toBe(true);
  copy.dispose();
}

describe('toBlob gives the values at the call', () => {
  // The pointer is older than the call, so making it gives no warning of the write.
  test.each([
    ['fill', (tensor) => tensor.fill(-1)],
    ['set', (tensor) => tensor.set([-1], 3)],
    ['setFloat', (tensor) => tensor.setFloat(-1, 3)],
    ['setObject', (tensor) => tensor.setObject(-1, 3)],
    ['copyFrom an array', (tensor) => tensor.copyFrom(new Int32Array(8).fill(-1))],
    ['arithmetic with out', (tensor) => tensor.add(1, { out: tensor })],
    ['copyTo', (tensor) => tensor.slice('::-1').copyTo(tensor)],
    ['a write to a view', (tensor) => tensor.reshape([2, 4]).transpose().get(1).fill(-1)],
    ['a typed array made after the call', (tensor) => tensor.view().fill(-1)],
    ["a pointer's fill", (_, pointer) => pointer.fill(255)],
    ["a pointer's put", (_, pointer) => pointer.put(pointer.getPointer(4))],
    ["a pointer's buffer", (_, pointer) => pointer.asByteBuffer().fill(255)],
    ["a typed pointer's value", (_, pointer) => new ht.TfLiteBFloat16(pointer).value(1)],
  ])('after %s', async (_, write) => {
    const { totalCount } = ht.memory();
    const [tensor, wanted] = [counting(8), counting(8)];
    const pointer = tensor.pointer();
    const writing = ht.toBlob(tensor);
    ht.scope(() => void write(tensor, pointer));
    expect(tensor.equals(wanted)).toBe(false);
    await expectHeld(await writing, wanted);
    for (const handle of [tensor, wanted, pointer]) handle.dispose();
    expect(ht.memory().totalCount).toBe(totalCount);
  });

  test.each([
    ['safetensors', (table) => table.slice('1:')],
    ['npy', (table) => table.slice('::-1', '1::2')],
    ['npz', (table) => table.transpose()],
    ['safetensors', (table) => table.get(1).broadcastTo([3000, 1001])],
  ])('after a write half-way through a view, in %s', async (format, viewOf) => {
    const [table, view, wanted] = ht.scope(() => {
      const whole = counting(3000 * 1001).reshape([3000, 1001]);
      return [whole, viewOf(whole), viewOf(whole).clone()];
    });
    const onProgress = ({ loaded }) => loaded > 1e6 && table.fill(-1);
    await expectHeld(await ht.toBlob(view, { format, onProgress }), wanted);
    expect(table.getFloat(1, 1)).toBe(-1);
    for (const tensor of [table, view, wanted]) tensor.dispose();
  });

  test('to each of two calls with a write between them', async () => {
    const [tensor, first, second] = [counting(8), counting(8), ht.full([8], 1, { dtype: 'int32' })];
    const writing = [ht.toBlob(tensor), ht.toBlob(tensor.fill(1))];
    tensor.fill(2);
    await expectHeld(await writing[0], first);
    await expectHeld(await writing[1], second);
    for (const each of [tensor, first, second]) each.dispose();
  });
});

test('toBlob copies a tensor only when a write meets it, and then once', async () => {
  const table = counting(100);
  const [saved, rest] = [table.slice(':40'), table.slice('40:')];
  const { totalBytes } = ht.memory();
  const added = () => ht.memory().totalBytes - totalBytes;
  const writing = ht.toBlob(saved);
  rest.fill(1);
  expect(added()).toBe(0);
  table.fill(2).fill(3);
  expect(added()).toBe(160);
  await writing;
  expect(added()).toBe(0);
  for (const tensor of [table, saved, rest]) tensor.dispose();
});
