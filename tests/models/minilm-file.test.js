// Loading, searching and converting MiniLM's own safetensors file.
import { createHash } from 'node:crypto';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as ht from 'halftensor';
import { reference } from '../node/models/support.js';
import { realModel } from '../support/real-models.js';

await ht.init();
const file = join(await realModel('sentence-transformers/all-MiniLM-L6-v2'), 'model.safetensors');
const { nearest, digests } = reference('minilm-file');

test.each(['float32', 'float16', 'bfloat16'])("the nearest words in %s are NumPy's", async (dtype) => {
  const table = await ht.loadTensor(file, { name: 'embeddings.word_embeddings.weight', dtype });
  for (const { row, [dtype]: expected } of nearest) {
    ht.scope(() => {
      const { indices, values } = table.search(table.get(row), 10, { metric: 'cosine' });
      expect(indices.toArray()).toEqual(expected.indices);
      const errors = values.toArray().map((value, rank) => Math.abs(value - expected.values[rank]));
      expect(Math.max(...errors)).toBeLessThan(1e-6);
    });
  }
  table.dispose();
});

/** Every tensor's bytes in order of name, read without the library. */
function digestOf(bytes) {
  const dataStart = 8 + Number(bytes.readBigUInt64LE(0));
  const header = JSON.parse(bytes.toString('utf8', 8, dataStart));
  delete header.__metadata__;
  const hash = createHash('sha256');
  for (const name of Object.keys(header).sort()) {
    hash.update(bytes.subarray(...header[name].data_offsets.map((offset) => dataStart + offset)));
  }
  return hash.digest('hex');
}

test.each(['float16', 'bfloat16'])(
  "the file converted to %s has the bits of PyTorch's cast",
  async (dtype) => {
    const scratch = await mkdtemp(join(tmpdir(), 'halftensor-minilm-'));
    const tensors = await ht.load(file, { dtype });
    try {
      const path = join(scratch, 'model.safetensors');
      await ht.save(path, tensors, { metadata: tensors.metadata });
      expect(digestOf(await readFile(path))).toBe(digests[dtype]);
    } finally {
      tensors.dispose();
      await rm(scratch, { recursive: true });
    }
  },
);
