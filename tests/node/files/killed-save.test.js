import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inNode } from '../../support/child.js';
import { scratchFolders } from './support.js';

const newFolder = scratchFolders();

test('a save that is killed halfway leaves the old target whole', async () => {
  const path = join(newFolder(), 'model.safetensors');
  writeFileSync(path, 'old');
  const saving = inNode(
    async (ht, target) => {
      await ht.init({ threads: 1 });
      const onProgress = ({ loaded, total }) => loaded > total / 2 && process.kill(process.pid, 'SIGKILL');
      await ht.save(target, ht.ones([5e6]), { onProgress });
    },
    { input: path },
  );
  await expect(saving).rejects.toMatchObject({ cause: { signal: 'SIGKILL' } });
  expect(readFileSync(path, 'utf8')).toBe('old');
});
