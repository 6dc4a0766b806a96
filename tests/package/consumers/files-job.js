import { join } from 'node:path';
import { repository } from '../../support/server.js';

/** Uses what the library needs of the platform: text, Blobs, inflating, turns of the event loop and files. */
async function useFiles(ht, deflated) {
  await ht.init();
  const tensors = { größe: ht.tensor([1.5, -2], { dtype: 'float16' }), words: ht.tensor(['π', '']) };
  const values = (loaded) => [...loaded].map(([name, tensor]) => [name, tensor.toArray()]);

  const blob = await ht.toBlob(tensors, { format: 'npz' });
  await ht.save('saved.safetensors', { größe: tensors.größe });
  // A load lets the event loop turn once it has been busy for a while.
  const onProgress = () => {
    for (const start = Date.now(); Date.now() - start < 40;);
  };
  return {
    isBlob: blob instanceof Blob,
    file: values(await ht.load(new File([blob], 'picked.npz'), { onProgress })),
    path: values(await ht.load('saved.safetensors', { signal: new AbortController().signal })),
    proto: ht.fromTensorProto(tensors.words.toTensorProto()).toArray(),
    inflated: (await ht.loadTensor(deflated, { name: 'counts' })).get(199).toArray(),
  };
}

/** An expression, which needs `ht` and gives a promise. */
export const filesJob = `(${useFiles})(ht, ${JSON.stringify(join(repository, 'tests/fixtures/files/npz/deflated.npz'))})`;

const sizes = ['größe', [1.5, -2]];

export const expectedFiles = {
  isBlob: true,
  file: [sizes, ['words', ['π', '']]],
  path: [sizes],
  proto: ['π', ''],
  // NumPy wrote 0 to 599, modulo 7.
  inflated: [597 % 7, 598 % 7, 599 % 7],
};
