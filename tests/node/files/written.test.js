import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as ht from 'halftensor';
import { describeFile, expected, toHex } from '../../api/files/support.js';
import { GGUF_SAMPLES, SAMPLES, writeSamples } from '../../fixtures/files/write-samples.js';
import { contentsOf, fixturePath, scratchFolders } from './support.js';

await ht.init({ threads: 1 });

const folder = scratchFolders()();
const samples = [
  ...SAMPLES.map((sample) => ({ ...sample, release: '0.1' })),
  ...GGUF_SAMPLES.map((sample) => ({ ...sample, release: '0.2' })),
];
await writeSamples(folder, samples);

describe('what we write', () => {
  test.each(samples)(
    '$name holds what it did in release $release, which Python read bit for bit',
    async (sample) => {
      const [path, released] = [join(folder, sample.name), `written/${sample.release}/${sample.name}`];
      // The archives of 0.1 had each checksum after its member. Today's are compared with NumPy's.
      if (sample.name.endsWith('.npz')) expect(await describeFile(path)).toEqual(expected[released]);
      else expect(toHex(readFileSync(path))).toBe(toHex(readFileSync(fixturePath(released))));
      expect(expected[released]).toEqual(contentsOf(sample));
    },
  );
});
