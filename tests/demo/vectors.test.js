import { describeDemo } from './demo.js';

const EMPTY = ['float32', 'float16', 'bfloat16', 'int8', 'binary'].map((storage) => [storage, '–', '–', '–']);

describeDemo('Search of vectors', (open) => {
  test('each storage has its memory, latency and recall, on every core of an isolated page', async () => {
    const demo = await open('inspect', { isolated: true });
    await demo.text(
      '#features',
      `${Math.min(await demo.page.evaluate('navigator.hardwareConcurrency'), 8)} thread`,
    );
    await demo.goTo('Search');
    const count = Number(await demo.page.inputValue('#vector-count'));
    expect(count).toBe(demo.isPhone ? 100_000 : 1_000_000);
    await demo.press('Compare storages');
    await demo.text('#vector-matches li', 'Vector 421.000');
    await demo.seen('#vector-table');

    const rows = (await demo.rows('#vector-rows tr')).map(([, ...cells]) => cells.map(parseFloat));
    // 128 values, and for all but `binary` 16 bytes of signs. The last two have a scale, and segments some spare room.
    for (const [row, bytes] of [528, 272, 272, 148, 20].entries()) {
      const [megabytes, milliseconds] = rows[row];
      expect(megabytes / ((count * bytes) / 1e6)).toBeGreaterThan(0.99);
      expect(megabytes / ((count * bytes) / 1e6)).toBeLessThan(1.07);
      expect(milliseconds).toBeGreaterThan(0);
    }
    const [float32, float16, bfloat16, int8, binary] = rows.map(([, , recall]) => recall);
    expect(float32).toBe(100);
    expect(Math.min(float16, bfloat16, int8)).toBeGreaterThan(95);
    expect(binary).toBeGreaterThan(20);
    expect(binary).toBeLessThan(70);

    await demo.page.fill('#vector-query', String(count - 1));
    await demo.seen('#vector-matches', `Vector ${(count - 1).toLocaleString('en')}1.000`);
    await demo.page.fill('#vector-query', String(count));
    await demo.seen('#vector-problem', `from 0 to ${count - 1}`);
    expect(await demo.rows('#vector-matches li')).toEqual([]);
  });

  test('figures go with the choices that they were for, and so does their memory', async () => {
    const demo = await open('search');
    await demo.page.selectOption('#vector-count', '10,000');
    await demo.press('Compare storages');
    await demo.text('#vector-matches');
    await demo.page.selectOption('#vector-count', '1,000,000');
    expect(await demo.rows('#vector-rows tr')).toEqual(EMPTY);
    expect(await demo.page.isHidden('#vector-result')).toBe(true);
    await demo.heapBecomes('0 B');

    await demo.press('Compare storages');
    await demo.seen('#vector-status', 'Finding');
    await demo.page.selectOption('#vector-size', '384');
    await demo.heapBecomes('0 B');
    expect(await demo.page.innerText('#vector-status')).toBe('');
    expect(await demo.rows('#vector-rows tr')).toEqual(EMPTY);
  });

  test('cancelling gives the memory back', async () => {
    const demo = await open('search');
    await demo.page.selectOption('#vector-count', '100,000');
    await demo.pressAndCancel('Compare storages', '#vector-status', '#vector-status', 'Searching float32');
    await demo.heapBecomes('0 B');
  });
});
