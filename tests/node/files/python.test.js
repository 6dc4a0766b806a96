import { join } from 'node:path';
import * as ht from 'halftensor';
import { isInstalled } from '../../../scripts/lib/prefixes.js';
import { tool } from '../../../scripts/lib/toolchain.js';
import { writeSamples } from '../../fixtures/files/write-samples.js';
import { execute } from '../../support/child.js';
import { skipIf } from '../../support/skip.js';
import { contentsOf, fixturePath, scratchFolders } from './support.js';

await ht.init({ threads: 1 });

const newFolder = scratchFolders();
// The download is 600 MB, so only CI starts it unasked.
const python = process.env.PYTHON ?? ((process.env.CI || isInstalled('python')) && tool('python', 'python'));

skipIf(!python, 'set CI to install Python with these libraries, or PYTHON to name one').test(
  'what we write opens in NumPy, safetensors and TensorFlow',
  async () => {
    const folder = newFolder();
    const samples = await writeSamples(folder);
    const paths = samples.map(({ name }) => join(folder, name));
    const { stdout } = await execute(python, [fixturePath('reference.py'), ...paths]);
    expect(JSON.parse(stdout)).toEqual(samples.map(contentsOf));
  },
);
