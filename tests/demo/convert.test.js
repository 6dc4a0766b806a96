import { readFileSync } from 'node:fs';
import * as ht from 'halftensor';
import { safetensorsOf } from '../api/files/support.js';
import { fixturePath } from '../node/models/support.js';
import { describeDemo } from './demo.js';
import { convert, inspect, save } from './tensor-files.js';

const values = ht.tensor([1, -500, 70000, 1e-8, NaN, Infinity]);
const matrix = ht.full([2, 32], -8);
const keep = (demo, name) => demo.page.getByRole('checkbox', { name: `Keep ${name}`, exact: true });

describeDemo('Convert', (open) => {
  test('the download has narrowed floats, and the same integers and metadata', async () => {
    const demo = await open('inspect');
    const ids = ht.tensor([70001], { dtype: 'int32' });
    await inspect(demo, 'mine.safetensors', { values, ids }, { metadata: { by: 'me' } });
    expect(await convert(demo, 'float16', 'safetensors')).toEqual([
      '1 of 2 tensors became float16.',
      'The largest RMS error is 2.00e-9%, in “values”.',
      '1 value overflowed to infinity, in “values”.',
      '1 value became zero, in “values”.',
    ]);
    const { name, bytes } = await save(demo);
    expect(name).toBe('mine.float16.safetensors');
    const saved = await ht.load(bytes);
    expect(saved.get('values').dtype).toBe('float16');
    expect(saved.get('values').toArray()).toEqual([1, -500, Infinity, 0, NaN, Infinity]);
    expect(saved.get('ids').toArray()).toEqual([70001]);
    expect(saved.metadata).toEqual({ by: 'me' });
    expect(await convert(demo, 'as stored', 'npz')).toEqual([
      'Every tensor keeps its type.',
      'The metadata was left out, as npz cannot hold it.',
    ]);
    await demo.heapBecomes('0 B');
  });

  test('the losses in float8 are counted before anything is saved, and go when a choice changes', async () => {
    const demo = await open('inspect');
    const downloads = [];
    demo.page.on('download', (download) => downloads.push(download));
    await inspect(demo, 'mine.safetensors', {
      tiny: ht.full([100_000], 1e-7),
      mask: ht.tensor([0, -Infinity, -Infinity]),
      ramp: ht.arange(1, 100_001, 1, { dtype: 'float64' }),
    });
    expect(await convert(demo, 'float8_e4m3fn', 'safetensors')).toEqual([
      '3 of 3 tensors became float8_e4m3fn.',
      'The largest RMS error is 100%, in “tiny”.',
      // 464, halfway from the largest value to the next step, still rounds down.
      '99,536 values overflowed to NaN, in “ramp”.',
      '2 infinite values became NaN, in “mask”.',
      '100,000 values became zero, in “tiny”.',
    ]);
    expect(downloads).toEqual([]);
    await keep(demo, 'tiny').uncheck();
    expect(await demo.page.isHidden('#convert-result')).toBe(true);
    expect(await convert(demo, 'float8_e5m2', 'safetensors')).not.toContainEqual(
      expect.stringContaining('NaN'),
    );
    await demo.page.selectOption('#convert-target', 'float16');
    expect(await demo.page.isHidden('#convert-result')).toBe(true);
  });

  test('tensors are left out one by one, or by the filter', async () => {
    const demo = await open('inspect');
    await inspect(demo, 'mine.npz', {
      'a.weight': matrix,
      'a.bias': values,
      'b.bias': values,
      steps: values,
    });
    await demo.page.fill('#tensor-filter', 'bias');
    await demo.page.uncheck('#keep-all');
    await demo.page.fill('#tensor-filter', '');
    await keep(demo, 'steps').uncheck();
    await convert(demo, 'q4_0', 'gguf');
    const saved = await ht.load((await save(demo)).bytes, { quantize: 'keep' });
    expect([...saved.keys()]).toEqual(['a.weight']);
    // A float16 scale of 1, and then codes of 0, which stand for -8.
    const block = [0x00, 0x3c, ...Array(16).fill(0)];
    expect([...saved.get('a.weight').toBytes()]).toEqual([...block, ...block]);
    await keep(demo, 'a.weight').uncheck();
    await demo.text('#convert-note', 'Keep at least one tensor.');
    expect(await demo.page.isDisabled('#convert')).toBe(true);
  });

  test('a llama.cpp model stays one when it is decoded, and is the same file when quantised again', async () => {
    const demo = await open('inspect');
    await demo.page.setInputFiles('#inspect-file', fixturePath('tiny-llama.gguf'));
    expect(await convert(demo, 'bfloat16', 'safetensors')).toContain(
      'The properties that are not text were left out, as safetensors cannot hold them.',
    );
    await convert(demo, 'float16', 'gguf');
    const halves = await ht.open((await save(demo)).bytes);
    expect(halves.properties.get('general.file_type')).toEqual({ type: 'uint32', value: 1 });
    const types = ['attn_q', 'attn_norm'].map((part) => halves.entries.get(`blk.0.${part}.weight`).dtype);
    expect(types).toEqual(['float16', 'float32']);

    await convert(demo, 'float32', 'gguf');
    const { name, bytes } = await save(demo);
    await demo.choose('#inspect-file', name, bytes);
    await demo.text('#file-name', 'tiny-llama.float32.gguf');
    await convert(demo, 'q4_0', 'gguf');
    // Python's gguf package wrote the original.
    expect((await save(demo)).bytes.equals(readFileSync(fixturePath('tiny-llama.gguf')))).toBe(true);
  });

  test('a matrix that blocks cannot hold is named', async () => {
    const demo = await open('inspect');
    await inspect(demo, 'mine.npz', { matrix, broken: ht.full([2, 32], NaN) });
    await demo.page.selectOption('#convert-target', 'q8_0');
    await demo.press('Convert');
    await demo.error('#convert-status', '“broken” cannot be q8_0, as it holds NaN or infinity. Leave it out');
    await demo.heapBecomes('0 B');
  });

  const FLOATS = ['as stored', 'float32', 'float16', 'bfloat16'];
  const FLOAT8 = ['float8_e4m3fn', 'float8_e5m2'];
  const each = (targets, ...formats) => Object.fromEntries(targets.map((target) => [target, formats]));
  const WITHOUT_GGUF = { ...each(FLOATS, 'safetensors', 'npz'), ...each(FLOAT8, 'safetensors') };

  test.each([
    [
      'a matrix',
      'npy',
      () => matrix,
      {
        ...each(FLOATS, 'safetensors', 'gguf', 'npz', 'npy'),
        ...each(FLOAT8, 'safetensors'),
        ...each(['q8_0', 'q4_0'], 'gguf'),
      },
    ],
    [
      'q4_0 and a scalar',
      'gguf',
      () => ({ blocks: matrix.quantize('q4_0'), scalar: ht.tensor(1) }),
      { ...each(FLOATS, 'safetensors', 'gguf', 'npz'), ...each(FLOAT8, 'safetensors') },
    ],
    [
      'integers',
      'npy',
      () => ht.ones([2], { dtype: 'uint8' }),
      each(['as stored'], 'safetensors', 'npz', 'npy'),
    ],
    ['text', 'npz', () => ({ matrix, words: ht.tensor(['a']) }), each(FLOATS, 'npz')],
    ['a mask', 'npz', () => ({ matrix, mask: ht.tensor([true]) }), WITHOUT_GGUF],
    ['five axes', 'npz', () => ({ matrix, deep: ht.ones([1, 1, 1, 1, 1]) }), WITHOUT_GGUF],
    ['a long name', 'npz', () => ({ matrix, ['é'.repeat(32)]: matrix }), WITHOUT_GGUF],
  ])('with %s, only the choices that work are offered', async (_, format, tensors, expected) => {
    const demo = await open('inspect');
    await inspect(demo, `mine.${format}`, tensors());
    const offered = {};
    for (const target of await demo.options('#convert-target')) {
      await demo.page.selectOption('#convert-target', target);
      offered[target] = await demo.options('#convert-format');
      // What works does not depend on the screen.
      for (const output of demo.isPhone ? [] : offered[target]) await convert(demo, target, output);
    }
    expect(offered).toEqual(expected);
  });

  test('it says what keeps GGUF from being offered, and leaves out a type that it cannot read', async () => {
    const demo = await open('inspect');
    const header = {
      matrix: { dtype: 'F32', shape: [1, 32], data_offsets: [0, 128] },
      wave: { dtype: 'C64', shape: [1], data_offsets: [128, 136] },
      mask: { dtype: 'BOOL', shape: [1], data_offsets: [136, 137] },
    };
    await demo.choose('#inspect-file', 'mine.safetensors', safetensorsOf(header, new Uint8Array(137)));
    await demo.text('#convert-note', 'since “mask” is bool. Leave that out');
    expect(await keep(demo, 'wave').isDisabled()).toBe(true);
    await keep(demo, 'mask').uncheck();
    expect(await convert(demo, 'q8_0', 'gguf')).toEqual([
      '1 of 1 tensor became q8_0.',
      '2 tensors of the file are left out.',
    ]);
  });
});
