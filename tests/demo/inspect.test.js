import { mkdirSync, rmSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import * as ht from 'halftensor';
import { safetensorsOf } from '../api/files/support.js';
import { describeDemo } from './demo.js';
import { fileOf, inspect, pick } from './tensor-files.js';

const values = ht.tensor([1, -500, 70000, 1e-8, NaN, Infinity]);
const GREEN = [0, 190, 90];

describeDemo('Inspect', (open, scratch) => {
  test('the sample gets a list, and a tapped tensor its report, both in view', async () => {
    const demo = await open('inspect');
    await demo.press('Try a sample');
    await demo.seen('#file-card');
    expect(await demo.figures('#tensor-figures')).toMatchObject({ Values: '98,304', NaN: '0' });
    expect(await demo.rows('.pick')).toContainEqual(['', 'token_ids', 'int32 [32, 48]', '6.14 kB']);
    expect(await demo.paintedPixels('#histogram')).toBeGreaterThan(5000);
    expect(await demo.paintedPixels('#heat-map')).toBeGreaterThan(20000);
    await pick(demo, 'token_ids');
    await demo.seen('#tensor-figures', '1,536');
    await demo.seen('#tensor-name', 'token_ids');
    await demo.seen('#histogram-figure');
    await demo.heapBecomes('0 B');
  });

  test('a dropped file of each format shows what each type would do, in every column', async () => {
    const demo = await open('inspect');
    for (const format of ['safetensors', 'gguf', 'npy', 'npz']) {
      await ht.save(scratch(`values.${format}`), { values });
      await demo.drop('#inspect-drop h2', scratch(`values.${format}`));
      await demo.text('#file-summary', `${format}, 1 tensor`);
      expect(await demo.figures('#tensor-figures')).toEqual({
        Values: '6',
        Smallest: '-500',
        Largest: '70,000',
        NaN: '1',
        Infinite: '1',
      });
      // bfloat16 stores 70000 as 70144, and float8_e5m2 stores -500 as -512.
      expect(await demo.rows('#narrowing tr')).toEqual([
        ['float16', '12 B', '2.00e-9%', '1.00e-8', '1', '1'],
        ['bfloat16', '12 B', '0.206%', '144', '0', '0'],
        ['float8_e4m3fn', '6 B', '1.00e-6%', '1.00e-8', '2', '1'],
        ['float8_e5m2', '6 B', '2.4%', '12', '1', '1'],
        ['q8_0', 'Not possible: its rows are not whole blocks of 32'],
        ['q4_0', 'Not possible: its rows are not whole blocks of 32'],
      ]);
    }
    expect(await demo.page.locator('#narrowing td').filter({ visible: true }).count()).toBe(22);
  });

  test('it shows what q8_0 and q4_0 would do, or why they cannot', async () => {
    const demo = await open('inspect');
    const block = (first) => ht.tensor([[first, 1.25, 0.25, ...Array(29).fill(0)]]);
    // With a first value of 127 or of -8, the scale is 1. So 1.25 and 0.25 are each 0.25 off.
    const tensors = {
      a: block(127),
      b: block(-8),
      nan: block(NaN),
      huge: block(1e6),
      blocks: block(-8).quantize('q4_0'),
    };
    await inspect(demo, 'blocks.gguf', tensors);
    for (const [name, row] of [
      ['a', ['q8_0', '34 B', '0.278%', '0.25', '0', '1']],
      ['b', ['q4_0', '18 B', '4.36%', '0.25', '0', '1']],
      ['nan', ['q8_0', 'Not possible: it holds NaN or infinity']],
      ['huge', ['q4_0', 'Not possible: it has values too large for a float16 scale']],
      ['blocks', ['q4_0', '18 B', '0%', '0', '0', '0']],
    ]) {
      await pick(demo, name);
      expect(await demo.rows('#narrowing tr')).toContainEqual(row);
    }
    expect(await demo.rows('.pick')).toContainEqual(['', 'blocks', 'q4_0 [1, 32]', '18 B']);
  });

  test('extremes are the true ones, and integers get whole bins', async () => {
    const demo = await open('inspect');
    const years = [2015, 2016, 2016, 2024];
    await inspect(demo, 'numbers.safetensors', {
      ids: ht.tensor([0, 624, 625, 29986], { dtype: 'int32' }),
      years: ht.tensor(years, { dtype: 'int16' }),
      floatYears: ht.tensor([...years, NaN]),
      large: ht.tensor([2n ** 63n - 3n, 2n ** 63n - 1n], { dtype: 'int64' }),
      whole: ht.tensor([-(2n ** 63n), 2n ** 63n - 1n], { dtype: 'int64' }),
      close: ht.tensor([1000.001, 1000.002], { dtype: 'float64' }),
      tenth: ht.tensor([0.1, 0.1]),
    });
    for (const [name, Smallest, Largest, bins] of [
      // 29,987 integers in at most 48 bins are 625 to a bin.
      ['ids', '0', '29,986', '0 to 624: 2; 625 to 1,249: 1; 29,375 to 29,999: 1'],
      ['years', '2,015', '2,024', '2,015: 1; 2,016: 2; 2,024: 1'],
      ['floatYears', '2,015', '2,024', '2,015: 1; 2,016: 2; 2,024: 1'],
      ['large', '9,223,372,036,854,775,805', '9,223,372,036,854,775,807', /,805: 1; .*,807: 1$/],
      ['whole', '-9,223,372,036,854,775,808', '9,223,372,036,854,775,807', /^-9\.22e\+18 to .*: 1; .*: 1$/],
      ['close', '1,000.001', '1,000.002', '1,000.001 to 1,000.00102: 1; 1,000.00198 to 1,000.002: 1'],
      ['tenth', '0.1', '0.1', '0.1: 2'],
    ]) {
      await pick(demo, name);
      expect(await demo.figures('#tensor-figures')).toMatchObject({ Smallest, Largest });
      expect(await demo.page.getAttribute('#histogram', 'aria-label')).toMatch(bins);
    }
    await pick(demo, 'years');
    expect([await demo.text('#heat-low'), await demo.text('#heat-high')]).toEqual(['2,015', '2,024']);
    await pick(demo, 'whole');
  });

  test('the heat map marks NaN, also one that its sample passes over', async () => {
    const demo = await open('inspect');
    const lone = ht.zeros([1000, 1000]);
    lone.slice('501:502', '503:504').copyFrom(ht.full([1, 1], NaN));
    await inspect(demo, 'holes.npz', { lone, all: ht.full([2, 3], NaN), none: ht.ones([2, 3]) });
    for (const [name, marks] of [
      ['lone', 1],
      ['all', 6],
      ['none', 0],
    ]) {
      await pick(demo, name);
      expect(await demo.paintedPixels('#heat-map', GREEN)).toBe(marks);
      expect(await demo.page.isVisible('#heat-nan')).toBe(marks > 0);
    }
  });

  test('scalar, empty, constant, boolean and text tensors are each handled', async () => {
    const demo = await open('inspect');
    await inspect(demo, 'odd.npz', {
      scalar: ht.tensor(2.5),
      empty: ht.zeros([0, 3]),
      constant: ht.zeros([2, 3, 4], { dtype: 'int64' }),
      flags: ht.tensor([true, false]),
      widest: ht.tensor([-Number.MAX_VALUE, Number.MAX_VALUE], { dtype: 'float64' }),
      words: ht.tensor(['a', 'b']),
    });
    for (const [name, shown] of [
      ['scalar', 'Values1Smallest2.5'],
      ['empty', 'Values0Smallestnone'],
      ['constant', 'Values24Smallest0Largest0'],
      ['flags', 'Values2Smallest0Largest1'],
      ['widest', 'Largest1.7976931348623157e+308'],
    ]) {
      await pick(demo, name);
      expect(await demo.page.textContent('#tensor-figures')).toContain(shown);
    }
    await pick(demo, 'words');
    await demo.error('#tensor-status', 'holds text');
    expect(await demo.page.isHidden('#tensor-figures')).toBe(true);
  });

  test('the filter finds names in a list too long to show, and names stay text', async () => {
    const demo = await open('inspect');
    const name = `<img src=x onerror=console.error(1)>${'W'.repeat(80)}`;
    const layers = Array.from({ length: 600 }, (_, layer) => [`layers.${layer}.Weight`, values]);
    await inspect(demo, '<u>file.npz', new Map([[name, values], ...layers]));
    expect([await demo.text('#tensor-name'), await demo.text('#file-name')]).toEqual([name, '<u>file.npz']);
    expect(await demo.page.locator('[data-part=inspect] :is(img, u)').count()).toBe(0);
    await demo.text('#tensor-list', '101 more');
    await demo.page.fill('#tensor-filter', ' 599.weight');
    expect(await demo.page.locator('.pick .name').allTextContents()).toEqual(['layers.599.Weight']);
    expect(await demo.text('#tensor-count')).toBe('1 of 601');
    await demo.page.fill('#tensor-filter', 'bias');
    await demo.text('#tensor-list', 'No name');
  });

  test('a cancelled report starts again when its tensor is picked again', async () => {
    const demo = await open('inspect');
    await demo.onceShown('#tensor-status', 'Measuring', '#tensor-status button');
    await demo.choose(
      '#inspect-file',
      'long.npy',
      await fileOf(ht.ones([4_000_000], { dtype: 'int8' }), 'npy'),
    );
    await demo.text('#tensor-status', 'Cancelled.');
    expect(await demo.page.isHidden('#tensor-figures')).toBe(true);
    await pick(demo, 'arr_0');
    await demo.seen('#tensor-figures', '4,000,000');
    await demo.heapBecomes('0 B');
  });

  test('a wrong file or a folder gets a plain message in view, and no older report', async () => {
    const demo = await open('inspect');
    await inspect(demo, 'good.npy', values);
    await demo.choose('#inspect-file', 'model.safetensors', '<!doctype html><html>Not found</html>');
    await demo.error('#inspect-status', 'is an HTML page');
    expect(await demo.page.isHidden('#inspect-result')).toBe(true);
    await demo.choose('#inspect-file', 'cut.npy', (await fileOf(values, 'npy')).subarray(0, -1));
    await demo.error('#inspect-status', /^"cut\.npy" is truncated/);
    mkdirSync(scratch('my-model'), { recursive: true });
    await demo.drop('#inspect-drop h2', scratch('my-model'));
    await demo.error('#inspect-status', '“my-model” is a folder. Open it, and drop one of its files here.');
    await demo.press('Try a sample');
    await demo.text('#tensor-figures');
    expect(await demo.page.innerText('#inspect-status')).toBe('');
  });

  test.each([
    ['changed', (path) => utimesSync(path, 1, 1)],
    ['deleted', (path) => rmSync(path)],
  ])('a file that is then %s gets the cause, and what to do', async (_, spoil) => {
    const demo = await open('inspect');
    await ht.save(scratch('mine.npz'), { a: values, b: values });
    await demo.page.setInputFiles('#inspect-file', scratch('mine.npz'));
    await demo.text('#tensor-figures');
    spoil(scratch('mine.npz'));
    const message =
      'Cannot read "mine.npz": it was changed, moved or deleted after it was picked; pick it again.';
    await pick(demo, 'b');
    expect(await demo.error('#tensor-status')).toBe(message);
    await demo.press('Convert');
    expect(await demo.error('#convert-status')).toBe(message);
  });

  test('a tensor beyond the heap gets the limit, and the command that has none', async () => {
    const demo = await open('inspect');
    const header = safetensorsOf({
      vast: { dtype: 'F32', shape: [2 ** 21, 2 ** 10], data_offsets: [0, 2 ** 33] },
    });
    writeFileSync(scratch('vast.safetensors'), header);
    truncateSync(scratch('vast.safetensors'), header.length + 2 ** 33);
    await demo.page.setInputFiles('#inspect-file', scratch('vast.safetensors'));
    await pick(demo, 'vast');
    expect(await demo.error('#tensor-status')).toMatch(/^“vast” is too large.* 4 GB .*halftensor inspect/);
    await demo.press('Convert');
    expect(await demo.error('#convert-status')).toMatch(
      /too large.* Leave some tensors out.*halftensor convert/,
    );
  });
});
