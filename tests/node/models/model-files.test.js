import { readFileSync, writeFileSync } from 'node:fs';
import * as ht from 'halftensor';
import { readModelFiles } from 'halftensor/models';
import { BERT, eachWithHub, filesUnder, rejectsWith } from './sources-support.js';
import { fixturePath } from './support.js';

const context = eachWithHub();
const WEIGHT = 'embeddings.LayerNorm.weight';

async function valuesOf(tensor) {
  const values = (await tensor).toArray();
  (await tensor).dispose();
  return values;
}

const readBoth = async (files) => ({
  config: await files.text('config.json'),
  weight: await valuesOf((await files.open('model.safetensors')).read(WEIGHT)),
  absent: [await files.text('absent.json'), await files.open('absent.safetensors')],
});

const expected = async () => ({
  config: String(BERT['config.json']),
  weight: await valuesOf(ht.loadTensor(BERT['model.safetensors'], { name: WEIGHT })),
  absent: [undefined, undefined],
});

test('reads a folder and a model on the hub, which then works offline', async () => {
  expect(await readModelFiles(fixturePath('tiny-bert'), readBoth)).toEqual(await expected());
  const stages = new Set();
  const onProgress = ({ stage }) => stages.add(stage);
  expect(await readModelFiles('org/bert', readBoth, { onProgress })).toEqual(await expected());
  expect([...stages]).toEqual(['download']);
  context.hub.goOffline();
  expect(await readModelFiles('org/bert', readBoth)).toEqual(await expected());
});

test('mends a damaged download', async () => {
  await readModelFiles('org/bert', readBoth);
  const [path] = filesUnder(context.home).filter((file) => /safetensors/.test(file));
  writeFileSync(path, readFileSync(path).fill(0, 0, 20));
  expect(await readModelFiles('org/bert', readBoth)).toEqual(await expected());
});

test("passes on the reader's own error, and closes what it opened", async () => {
  let lent, file;
  const reading = readModelFiles('org/bert', async (files) => {
    [lent, file] = [files, await files.open('model.safetensors')];
    throw new RangeError('Not my model.');
  });
  await expect(reading).rejects.toThrow(RangeError);
  await rejectsWith(file.read(WEIGHT), 'DISPOSED', /closed/);
  await rejectsWith(lent.text('config.json'), 'DISPOSED', /readModelFiles has ended/);
});

test.each([
  [/read must be a function/, ['org/bert', {}]],
  [/unknown option "weights"/, ['org/bert', readBoth, { weights: 'q8_0' }]],
  [/takes at most/, ['org/bert', readBoth, {}, 1]],
  [/inside the model's folder/, ['org/bert', (files) => files.text('../config.json')]],
  [/inside the model's folder/, ['org/bert', (files) => files.open(3)]],
])('refuses: %s', (message, args) => rejectsWith(readModelFiles(...args), 'ARGUMENT', message));
