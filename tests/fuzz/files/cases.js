// Each case mutates a valid file and reads it. It must give a right result or a TensorError, and leak nothing.
import assert from 'node:assert/strict';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as ht from 'halftensor';
import {
  describeAndDispose,
  describeProperties,
  describeTensor,
  expected,
  fixtureNames,
  trickle,
} from '../../api/files/support.js';
import { fixturePath } from '../../node/files/support.js';
import { ggufTensor } from './gguf.js';
import { mutate, seededRandom } from './mutate.js';
import { npyTensor, rowsOf, safetensorsTensor } from './oracle.js';

/** Small, so that a few bytes which describe a huge tensor fail at once. */
export const MAX_BYTES = 2 ** 22;
/** A larger result is checked for leaks alone. */
const MAX_COMPARED = 2000;
/** A changed file of these formats is put among the others of its set. */
const SETS = {
  index: { folder: 'sharded', entry: 'model.safetensors.index.json' },
  split: { folder: 'gguf/split', entry: 'model-00001-of-00003.gguf' },
};

const seedsOf = (pattern) =>
  fixtureNames(pattern).map((name) => ({ name, bytes: readFileSync(fixturePath(name)) }));
const SEEDS = {
  safetensors: seedsOf(/\.safetensors$/),
  gguf: seedsOf(/^gguf\/[^/]+$/),
  npy: seedsOf(/\.npy$/),
  npz: seedsOf(/\.npz$/),
  proto: seedsOf(/\.pb$/),
  index: seedsOf(/\.json$/),
  split: seedsOf(/^gguf\/split\/model-00001/),
};
/** Archives and sets take far longer to read, so they get a smaller share. */
const FORMATS = Object.entries({
  safetensors: 15,
  gguf: 15,
  npy: 15,
  proto: 15,
  npz: 4,
  index: 1,
  split: 1,
}).flatMap(([format, share]) => Array(share).fill(format));

/** What the tensor `name` may be. A checksum or a shard leaves a change no way to alter values, only names. */
function candidates({ format, seed, bytes }, name) {
  if (format === 'safetensors') return [safetensorsTensor(bytes, name)];
  if (format === 'npy') return [npyTensor(bytes)];
  if (format === 'gguf') return [ggufTensor(bytes, name)];
  return expected[seed.name].tensors
    .filter(([key, tensor]) => (format === 'npz' || key === name) && tensor.dtype)
    .map(([, tensor]) => tensor);
}

function assertAmong(found, allowed) {
  const text = JSON.stringify(Object.entries(found).sort());
  if (!allowed.some((tensor) => JSON.stringify(Object.entries(tensor).sort()) === text))
    assert.deepEqual([found], allowed);
}

const isSmall = (shape) => shape.reduce((count, size) => count * (size || 1), 1) <= MAX_COMPARED;

/** The oracle knows a GGUF's blocks, and not their values. */
const optionsFor = ({ format }) => ({ quantize: format === 'gguf' ? 'keep' : undefined });

/** Whatever properties were read can be written and read again, but for an alignment that ggml would refuse. */
async function checkProperties(properties) {
  properties.delete('general.alignment');
  const copy = await ht
    .toBlob({}, { format: 'gguf', properties })
    .then(ht.load)
    .catch((error) => assert.fail(`its properties do not survive: ${error.message}`));
  assert.deepEqual(describeProperties(copy.properties), describeProperties(properties));
}

async function checkLoad(source, input, { below }) {
  const loaded = await ht.load(source, optionsFor(input));
  try {
    for (const [name, tensor] of loaded)
      if (isSmall(tensor.shape)) assertAmong(describeTensor(tensor), candidates(input, name));
    if (input.format === 'gguf' && below(4) === 0) await checkProperties(loaded.properties);
  } finally {
    loaded.dispose();
  }
}

async function checkRows(source, input, { below, pick }) {
  const file = await ht.open(source);
  try {
    const [name, { shape }] = pick([...file.entries]) ?? ['', { shape: [] }];
    const stop = below((shape[0] ?? 0) + 1);
    const start = below(stop + 1);
    const rows = await file.read(name, { rows: [start, stop], ...optionsFor(input) });
    // Part of an archive's member is read without its checksum.
    if (!isSmall(shape) || input.format === 'npz') return rows.dispose();
    assertAmong(
      describeAndDispose(rows),
      candidates(input, name).map((tensor) => rowsOf(tensor, start, stop)),
    );
  } finally {
    await file.close();
  }
}

/** Decodes blocks or makes them, which is checked for errors and leaks alone. */
async function checkConversion(source, _, { pick }) {
  const options = { dtype: pick([undefined, 'float16']), quantize: pick([undefined, 'q8_0', 'q4_k']) };
  (await ht.load(source, options)).dispose();
}

function checkProto(bytes) {
  ht.scope(() => {
    const tensor = ht.fromTensorProto(bytes);
    if (!isSmall(tensor.shape)) return;
    assert.deepEqual(describeTensor(ht.fromTensorProto(tensor.toTensorProto())), describeTensor(tensor));
  });
}

function check(input, folder, random) {
  const { format, bytes } = input;
  if (format === 'proto') return checkProto(bytes);
  let source = bytes;
  if (format in SETS) writeFileSync((source = join(folder, SETS[format].entry)), bytes);
  else if (random.below(40) === 0)
    source = random.below(2) ? new Blob([bytes]) : trickle(new Uint8Array(bytes), 20 + random.below(300));
  return random.pick([...Array(5).fill(checkLoad), checkRows, checkRows, checkConversion])(
    source,
    input,
    random,
  );
}

/**
 * Runs the cases from `first` on, each seeded by its own number, so that one can be replayed alone.
 * Gives the findings, and how many files of each format were read and refused.
 */
export async function fuzzFiles({ seed: runSeed, cases, first = 0 }) {
  const folder = mkdtempSync(join(tmpdir(), 'halftensor-fuzz-'));
  for (const set of Object.values(SETS)) cpSync(fixturePath(set.folder), folder, { recursive: true });
  const findings = [];
  const counts = Object.fromEntries(Object.keys(SEEDS).map((format) => [format, { read: 0, refused: 0 }]));
  try {
    for (let number = first; number < first + cases; number++) {
      const random = seededRandom(seededRandom(runSeed).below(2 ** 32) ^ Math.imul(number, 0x9e3779b1));
      const format = random.pick(FORMATS);
      const seed = random.pick(SEEDS[format]);
      const report = (problem) => findings.push(`case ${number} (${seed.name}): ${problem}`);
      const before = ht.memory();
      try {
        await check(
          { format, seed, bytes: mutate(format === 'split' ? 'gguf' : format, seed.bytes, random) },
          folder,
          random,
        );
        counts[format].read++;
      } catch (error) {
        counts[format].refused++;
        if (!(error instanceof ht.TensorError)) report(error.stack);
        else if (/\p{Cc}/u.test(error.message))
          report(`a control character in ${JSON.stringify(error.message)}`);
      }
      const after = ht.memory();
      if (after.totalCount !== before.totalCount || after.totalBytes !== before.totalBytes)
        report('the heap changed');
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  return { findings, counts };
}
