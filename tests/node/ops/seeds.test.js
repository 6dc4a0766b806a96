import { createHash } from 'node:crypto';
import * as ht from 'halftensor';

await ht.init();

// The fixtures allow `randn` a few last bits in float64, which another `log`, `sin` or `cos` would change.
test('a seed gives the very float64 values that the first release gave', () => {
  const bytes = ht.scope(() => ht.randn([100_000], { seed: 1, dtype: 'float64' }).toBytes());
  expect(createHash('sha256').update(bytes).digest('hex')).toBe(
    'd2d4f5a38678c8b932c14f1875bb45b8c2d2e673cf8cab3ba533af5abdb3d40d',
  );
});
