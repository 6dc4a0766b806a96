import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as ht from 'halftensor';
import { expected, toHex } from '../../api/files/support.js';
import { writeSamples } from '../../fixtures/files/write-samples.js';
import { contentsOf, fixturePath, scratchFolders } from './support.js';

await ht.init({ threads: 1 });

const folder = scratchFolders()();
const samples = await writeSamples(folder);

describe('what we write', () => {
  test.each(samples)('$name has the bytes of the first release, which Python read bit for bit', (sample) => {
    const released = `written/0.1/${sample.name}`;
    expect(toHex(readFileSync(join(folder, sample.name)))).toBe(toHex(readFileSync(fixturePath(released))));
    expect(expected[released]).toEqual(contentsOf(sample));
  });
});
