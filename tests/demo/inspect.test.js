import { readFile } from 'node:fs/promises';
import * as ht from 'halftensor';
import { describeInChromium } from '../support/browser.js';
import { useDemo } from './demo.js';

await ht.init();
const fileOf = async (tensors, options) =>
  Buffer.from(await (await ht.toBlob(tensors, options)).arrayBuffer());
const values = ht.tensor([1, -500, 70000, 1e-8, NaN, Infinity]);
const choose = (page, name, buffer) => page.setInputFiles('#inspect-file', { name, buffer, mimeType: '' });

describeInChromium('Inspect and convert', () => {
  const open = useDemo();

  test('the sample gets a list, a histogram and a heat map, and leaves the heap empty', async () => {
    const demo = await open('inspect');
    await demo.press('Try a sample');
    expect(await demo.figures('#tensor-figures')).toMatchObject({ Values: '98,304', NaN: '0' });
    expect(await demo.rows('#tensor-list label')).toContainEqual([
      '',
      'token_ids',
      'int32 [32, 48]',
      '6.14 kB',
    ]);
    expect(await demo.paintedPixels('#histogram')).toBeGreaterThan(5000);
    expect(await demo.paintedPixels('#heat-map')).toBeGreaterThan(20000);
    await demo.page.getByText('token_ids').click();
    await demo.text('#tensor-figures', '1,536');
    expect(await demo.heapUsed()).toBe('0 B');
  });

  test('a dropped file of each format shows what each type would do', async () => {
    const demo = await open('inspect');
    for (const format of ['safetensors', 'npy', 'npz']) {
      await demo.drop('#inspect-drop', `values.${format}`, await fileOf({ values }, { format }));
      await demo.text('#file-summary', `${format}, 1 tensor`);
      await demo.text('#tensor-card[data-report=current]');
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
      ]);
    }
  });

  test('the download has narrowed floats, the same integers and metadata, and a warning', async () => {
    const demo = await open('inspect');
    const ids = ht.tensor([70001], { dtype: 'int32' });
    await choose(demo.page, 'mine.safetensors', await fileOf({ values, ids }, { metadata: { by: 'me' } }));
    const [download] = await Promise.all([
      demo.page.waitForEvent('download'),
      demo.press('Convert and download'),
    ]);
    expect(download.suggestedFilename()).toBe('mine.float16.safetensors');
    const saved = await ht.load(await readFile(await download.path()));
    expect(saved.get('values').dtype).toBe('float16');
    expect(saved.get('values').toArray()).toEqual([1, -500, Infinity, 0, NaN, Infinity]);
    expect(saved.get('ids').toArray()).toEqual([70001]);
    expect(saved.metadata).toEqual({ by: 'me' });
    await demo.text('#convert-status', '1 value overflowed. 1 value became zero.');
    expect(await demo.heapUsed()).toBe('0 B');
  });

  test('a GGUF lists its block formats, and converts to safetensors', async () => {
    const demo = await open('inspect');
    const blocks = ht.full([2, 32], -8).quantize('q4_0');
    await choose(
      demo.page,
      'mine.gguf',
      await fileOf({ blocks }, { format: 'gguf', properties: { layers: 1 } }),
    );
    await demo.text('#tensor-card[data-report=current]');
    expect(await demo.rows('#tensor-list label')).toEqual([['', 'blocks', 'q4_0 [2, 32]', '36 B']]);
    expect(await demo.figures('#tensor-figures')).toMatchObject({ Values: '64', Smallest: '-8' });
    const [download] = await Promise.all([
      demo.page.waitForEvent('download'),
      demo.press('Convert and download'),
    ]);
    expect(download.suggestedFilename()).toBe('mine.float16.safetensors');
    await demo.text('#convert-status', 'The properties that are not text were left out');
  });

  test('scalar, empty, constant, boolean and text tensors are each handled', async () => {
    const demo = await open('inspect');
    const tensors = {
      scalar: ht.tensor(2.5),
      empty: ht.zeros([0, 3]),
      constant: ht.zeros([2, 3, 4], { dtype: 'int64' }),
      flags: ht.tensor([true, false]),
      words: ht.tensor(['a', 'b']),
    };
    await choose(demo.page, 'odd.npz', await fileOf(tensors, { format: 'npz' }));
    for (const [name, shown] of [
      ['scalar', 'Values1Smallest2.5'],
      ['empty', 'Values0Smallestnone'],
      ['constant', 'Values24Smallest0Largest0'],
      ['flags', 'Values2Smallest0Largest1'],
      ['words', 'holds text'],
    ]) {
      await demo.page.locator('#tensor-list').getByText(name, { exact: true }).click();
      expect(await demo.text('#tensor-card', shown)).toContain(name);
    }
  });

  test('overflow is counted through a long tensor, and no error is given where nothing fits', async () => {
    const demo = await open('inspect');
    const ramp = ht.arange(0, 100_000, 1, { dtype: 'float64' }).add(1000);
    await choose(demo.page, 'ramp.npy', await fileOf(ramp, { format: 'npy' }));
    await demo.text('#narrowing');
    expect(await demo.rows('#narrowing tr')).toContainEqual([
      'float8_e4m3fn',
      '100 kB',
      '–',
      '–',
      '100,000',
      '0',
    ]);
    // float16 overflows from 65,520.
    await demo.press('Convert and download');
    await demo.text('#convert-status', `${(101_000 - 65_520).toLocaleString('en')} values overflowed`);
  });

  test('names are shown as text', async () => {
    const demo = await open('inspect');
    const name = '<img src=x onerror=console.error(1)>';
    await choose(demo.page, '<u>file.safetensors', await fileOf({ [name]: values }));
    expect(await demo.text('#tensor-name')).toBe(name);
    expect(await demo.text('#file-name')).toBe('<u>file.safetensors');
    expect(await demo.page.locator('main img, main u').count()).toBe(0);
  });

  test('a bad file gets a plain message, and the page goes on working', async () => {
    const demo = await open('inspect');
    await choose(demo.page, 'model.safetensors', Buffer.from('<!doctype html><html>Not found</html>'));
    expect(await demo.text('#inspect-status[data-state=failed]')).toContain('HTML');
    await choose(demo.page, 'cut.npy', (await fileOf(values, { format: 'npy' })).subarray(0, -1));
    await demo.text('#inspect-status[data-state=failed] p', /^"cut\.npy" is truncated/);
    await demo.press('Try a sample');
    await demo.text('#tensor-figures');
    expect(await demo.page.innerText('#inspect-status')).toBe('');
  });
});
