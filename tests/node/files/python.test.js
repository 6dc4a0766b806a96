import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as ht from 'halftensor';
import { SAMPLES, writeSamples } from '../../fixtures/files/write-samples.js';
import { execute } from '../../support/child.js';
import { python, withPython } from '../../support/python.js';
import { contentsOf, fixturePath, scratchFolders } from './support.js';

await ht.init({ threads: 1 });

const newFolder = scratchFolders();

withPython.test('what we write opens in NumPy, safetensors and TensorFlow', async () => {
  const folder = newFolder();
  await writeSamples(folder, SAMPLES);
  const paths = SAMPLES.map(({ name }) => join(folder, name));
  const { stdout } = await execute(python, [fixturePath('reference.py'), ...paths]);
  expect(JSON.parse(stdout)).toEqual(SAMPLES.map(contentsOf));
});

withPython.test('an npz with long members, and more than 65,535, has the bytes of numpy.savez', async () => {
  const [ours, numpys] = ['ours.npz', 'numpy.npz'].map((name) => join(newFolder(), name));
  const script = `
import sys, numpy as np
short, long = (np.arange(count, dtype='int32') for count in (3, 700_000))
np.savez(sys.argv[1], **{f'é{at}': long if at in (0, 5, 6) else short for at in range(65_536)})`;
  const writing = execute(python, ['-c', script, numpys]);
  const [short, long] = [3, 700_000].map((count) => ht.arange(0, count, 1, { dtype: 'int32' }));
  const entries = Array.from({ length: 65_536 }, (_, at) => [
    `é${at}`,
    [0, 5, 6].includes(at) ? long : short,
  ]);
  await Promise.all([ht.save(ours, new Map(entries)), writing]);
  expect(readFileSync(ours).equals(readFileSync(numpys))).toBe(true);
});

withPython.test('a compressed npz opens in NumPy, and its headers agree with its directory', async () => {
  const path = join(newFolder(), 'a.npz');
  const [short, long] = [3, 700_000].map((count) => ht.arange(0, count, 1, { dtype: 'int32' }));
  await ht.save(path, { long, é: short, none: ht.zeros([0]), last: long }, { compress: true });
  const script = `
import struct, sys, zipfile, numpy as np
data = open(sys.argv[1], 'rb').read()
for info in zipfile.ZipFile(sys.argv[1]).infolist():
    crc, = struct.unpack_from('<I', data, info.header_offset + 14)
    sizes = struct.unpack_from('<QQ', data, info.header_offset + 34 + len(info.filename.encode()))
    assert (info.compress_type, crc, sizes) == (8, info.CRC, (info.file_size, info.compress_size))
print([(len(x), bool((x == np.arange(len(x))).all())) for x in np.load(sys.argv[1]).values()])`;
  expect((await execute(python, ['-c', script, path])).stdout).toBe(
    '[(700000, True), (3, True), (0, True), (700000, True)]\n',
  );
});
