// Chunks that the library owns are freed as it goes. What the caller gave must stay as it was.
import * as ht from 'halftensor';
import { blobBytes } from './support.js';

await ht.init();

const tensor = ht.rand([600_000], { seed: 1 });
const blob = await ht.toBlob(tensor);

async function expectTensor(source) {
  const copy = await ht.loadTensor(source);
  expect(copy.equals(tensor)).toBe(true);
  copy.dispose();
}

describe('a load leaves whole', () => {
  test('a Blob', async () => {
    await expectTensor(blob);
    await expectTensor(blob);
  });

  test("a response's clone", async () => {
    const response = new Response(blob);
    await expectTensor(response.clone());
    await expectTensor(response);
  });

  test("the buffer behind a caller's stream", async () => {
    const bytes = await blobBytes(blob);
    const start = (controller) => {
      for (const part of [bytes.subarray(0, 1000), bytes.subarray(1000)]) controller.enqueue(part);
      controller.close();
    };
    await expectTensor(new Response(new ReadableStream({ start })));
    await expectTensor(bytes);
  });
});
