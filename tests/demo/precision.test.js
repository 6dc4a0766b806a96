import { describeDemo } from './demo.js';

/** Each type's name and bits in hexadecimal, its stored value and its error. */
async function rowsFor(demo, float64Bits) {
  await demo.text('[data-dtype=float64]', float64Bits);
  return demo.page.$$eval('.encoding', (rows) =>
    rows.map((row) => [
      row.dataset.dtype,
      ...[...row.querySelectorAll('small, dd')].map((cell) => cell.textContent),
    ]),
  );
}

const offers = (demo) => demo.page.locator('#number-offers button').allTextContents();

describeDemo('Precision', (open) => {
  test('it shows the bits, stored value and error of each type', async () => {
    const demo = await open('precision');
    await demo.page.fill('#number', '0.1');
    expect(await rowsFor(demo, '0x3FB999999999999A')).toEqual([
      ['float16', '0x2E66', '0.0999755859375', '-2.44e-5 (0.0244%)'],
      ['bfloat16', '0x3DCD', '0.10009765625', '9.77e-5 (0.0977%)'],
      ['float8_e4m3fn', '0x1D', '0.1015625', '0.00156 (1.56%)'],
      ['float8_e5m2', '0x2E', '0.09375', '-0.00625 (6.25%)'],
      ['float32', '0x3DCCCCCD', '0.10000000149011611938', '1.49e-9 (1.49e-6%)'],
      ['float64', '0x3FB999999999999A', '0.10000000000000000555', '5.55e-18 (5.55e-15%)'],
    ]);
    await demo.seen('[data-dtype=float16]');
    expect(await demo.page.getAttribute('[data-dtype=float16] .bits', 'aria-label')).toBe(
      'sign 0, exponent 01011, fraction 1001100110',
    );
    await demo.press('65520');
    expect(await rowsFor(demo, '0x40EFFE0000000000')).toContainEqual([
      'float16',
      '0x7C00',
      'Infinity',
      'overflow',
    ]);
  });

  test('only what is stored exactly is called exact', async () => {
    const demo = await open('precision');
    const all = (error) => Array(6).fill(error);
    for (const [typed, bits, errors] of [
      ['1e400', '0x7FF0000000000000', all('overflow')],
      ['1e-400', '0x0000000000000000', all('underflow')],
      ['−inf', '0xFFF0000000000000', all('exact').with(2, 'no infinity in this type')],
      ['-0.0e999', '0x8000000000000000', all('exact')],
      [' +１.5 ', '0x3FF8000000000000', all('exact')],
      ['1.00000000000000000001', '0x3FF0000000000000', all('-1.00e-20 (1.00e-18%)')],
      ['5e-324', '0x0000000000000001', all('underflow').with(5, '1.19%')],
    ]) {
      await demo.page.fill('#number', typed);
      expect([typed, (await rowsFor(demo, bits)).map((row) => row[3])]).toEqual([typed, errors]);
    }
  });

  test('what is not a number gets a hint and what may be meant, and no rows', async () => {
    const demo = await open('precision');
    for (const [typed, hint, guesses] of [
      ['seven', 'Type a number', []],
      ['1,500', 'Use a point', ['1.500', '1500']],
      ['', 'Type a number', []],
      ['1.234,5', 'Use a point', ['1234.5']],
      ['0o17', 'Type a number', []],
      ['1 000', 'Use a point', ['1000']],
      ['1e', 'Type a number', []],
      ['1,5', 'Use a point', ['1.5']],
    ]) {
      await demo.page.fill('#number', typed);
      await demo.seen('#number-help', hint);
      expect([typed, await offers(demo), await demo.rows('.encoding')]).toEqual([typed, guesses, []]);
    }
    await demo.press('1.5');
    await rowsFor(demo, '0x3FF8000000000000');
    expect(await demo.page.isHidden('#number-help')).toBe(true);
  });

  test('bits are offered as each type of their width, or as an integer', async () => {
    const demo = await open('precision');
    for (const [typed, meanings] of [
      ['0x3C00', ['float16: 1', 'bfloat16: 0.0078125', 'integer: 15360']],
      ['0b10111000', ['float8_e4m3fn: -1', 'float8_e5m2: -0.5', 'integer: 184']],
      ['0x3dcccccd', ['float32: 0.10000000149011611938', 'integer: 1036831949']],
    ]) {
      await demo.page.fill('#number', typed);
      await demo.seen('#number-help', meanings.at(-1));
      expect([await offers(demo), await demo.rows('.encoding')]).toEqual([meanings, []]);
    }
    expect(await demo.layoutFaults()).toEqual([]);
    await demo.press('float32: 0.10000000149011611938');
    expect((await rowsFor(demo, '0x3FB99999A0000000'))[4]).toEqual([
      'float32',
      '0x3DCCCCCD',
      '0.10000000149011611938',
      'exact',
    ]);
  });
});
