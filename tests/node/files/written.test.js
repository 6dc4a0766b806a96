import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as ht from 'halftensor';
import { expected, toHex } from '../../api/files/support.js';
import { writeSamples } from '../../fixtures/files/write-samples.js';
import { execute } from '../../support/child.js';
import { fixturePath, scratchFolders } from './support.js';

await ht.init({ threads: 1 });

const folder = scratchFolders()();
const samples = await writeSamples(folder);
const python = process.env.PYTHON ?? 'python3';
const probe =
  'import importlib.util as u; assert all(map(u.find_spec, ["ml_dtypes", "safetensors", "torch", "tensorflow"]))';

/** What Python found in the fixtures that a sample was made from. */
const wanted = ({ source, only }) =>
  only
    ? { metadata: {}, tensors: [['arr_0', new Map(expected[source].tensors).get(only)]] }
    : expected[source];

describe('what we write', () => {
  test.each(samples)('$name has the bytes of the first release, which Python read bit for bit', (sample) => {
    const released = `written/0.1/${sample.name}`;
    expect(toHex(readFileSync(join(folder, sample.name)))).toBe(toHex(readFileSync(fixturePath(released))));
    expect(expected[released]).toEqual(wanted(sample));
  });

  (spawnSync(python, ['-c', probe]).status === 0 ? test : test.skip)(
    'opens in NumPy, safetensors and TensorFlow as installed (set PYTHON)',
    async () => {
      const { stdout } = await execute(python, [
        fixturePath('reference.py'),
        ...samples.map(({ name }) => join(folder, name)),
      ]);
      expect(JSON.parse(stdout)).toEqual(samples.map(wanted));
    },
  );
});
