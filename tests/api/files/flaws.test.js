// Flaws that published files have, and that leave the values as they are.
import * as ht from 'halftensor';
import { blobBytes, fixture, safetensorsOf, utf8 } from './support.js';

await ht.init();

const entry = (start, stop) => ({ dtype: 'U8', shape: [stop - start], data_offsets: [start, stop] });
const SOUND = { a: entry(0, 2), b: entry(2, 3) };

/** What `load` gives. `open` must have the same warnings. */
async function contentsOf(bytes) {
  const [loaded, file] = [await ht.load(bytes), await ht.open(bytes)];
  await file.close();
  expect(file.warnings).toEqual(loaded.warnings);
  const values = Object.fromEntries([...loaded].map(([name, tensor]) => [name, tensor.toArray()]));
  loaded.dispose();
  return { values, metadata: loaded.metadata, warnings: loaded.warnings };
}

describe('a safetensors file loads', () => {
  test.each([
    ['no flaw', `${JSON.stringify(SOUND)}  \n`, [1, 2, 3], []],
    [
      'NUL for padding',
      `${JSON.stringify(SOUND)}\0 \0`,
      [1, 2, 3],
      ['has a header padded with NUL, not spaces'],
    ],
    ['bytes at its end', SOUND, [1, 2, 3, 9, 9, 9], ['has 3 unused bytes after its last tensor']],
    ['gaps', { a: entry(1, 3), b: entry(4, 5) }, [9, 1, 2, 9, 3], ['has 2 unused bytes between its tensors']],
    [
      'a list for metadata',
      { ...SOUND, __metadata__: [] },
      [1, 2, 3],
      ['has metadata that is not text: "__metadata__"'],
    ],
  ])('with %s', async (_, header, data, warnings) => {
    expect(await contentsOf(safetensorsOf(header, data))).toEqual({
      values: { a: [1, 2], b: [3] },
      metadata: {},
      warnings: warnings.map((text) => `the buffer ${text}`),
    });
  });

  test('with an empty tensor whose offsets are within another', async () => {
    const { values } = await contentsOf(safetensorsOf({ a: entry(0, 2), none: entry(1, 1) }, [1, 2]));
    expect(values).toEqual({ a: [1, 2], none: [] });
  });

  test('without the metadata that is not text', async () => {
    const metadata = { format: '"data_offsets": [', step: 5 };
    expect(await contentsOf(safetensorsOf({ __metadata__: metadata }, [0]))).toEqual({
      values: {},
      metadata: { format: metadata.format },
      warnings: [
        'the buffer has metadata that is not text: "step"',
        'the buffer has 1 unused byte after its last tensor',
      ],
    });
  });
});

test('an npy file with a second array warns of it', async () => {
  const { warnings } = await contentsOf(await fixture('npy/two-arrays.npy'));
  expect(warnings.join()).toMatch(/^the buffer has \d+ bytes after its array, perhaps more arrays$/);
});

test('an npz with one name twice gives the later array, as NumPy does, and warns', async () => {
  const tensors = { first: ht.tensor([1]), later: ht.tensor([2]) };
  const bytes = await blobBytes(await ht.toBlob(tensors, { format: 'npz' }));
  for (const tensor of Object.values(tensors)) tensor.dispose();
  for (let at = 0; at < bytes.length; at++) {
    if (String.fromCharCode(...bytes.subarray(at, at + 5)) === 'later') bytes.set(utf8('first'), at);
  }
  const { values, warnings } = await contentsOf(bytes);
  expect(values).toEqual({ first: [2] });
  expect(warnings.join()).toMatch(/earlier members.*"first"$/);
});
