import { coalesce } from '../ui/coalesce.js';
import { byId, element, showFigures } from '../ui/dom.js';
import { engine } from '../ui/engine.js';
import { formatNumber, formatPercent, messageOf } from '../ui/format.js';
import type { Encoding } from '../worker/precision.js';

function parseNumber(typed: string): number {
  const text = typed.trim().replace(/^([+-]?)inf(inity)?$/i, '$1Infinity');
  const value = Number(text);
  if (text === '' || (Number.isNaN(value) && text.toLowerCase() !== 'nan')) {
    throw new Error('Type a number, such as 0.1, -2.5e-8 or Infinity.');
  }
  return value;
}

function describeError(value: number, stored: number): string {
  if (Object.is(stored, value)) return 'exact';
  if (!Number.isFinite(stored)) return 'overflow';
  if (stored === 0) return 'underflow';
  return `${formatNumber(stored - value)} (${formatPercent(Math.abs((stored - value) / value))})`;
}

function encodingRow(value: number, { dtype, sign, exponent, fraction, hex, stored }: Encoding): HTMLElement {
  const cells = (field: string, bits: string) =>
    [...bits].map((bit) => element('i', `${field} bit${bit}`, bit));
  const bits = element(
    'div',
    'bits',
    ...cells('sign', sign),
    ...cells('exponent', exponent),
    ...cells('fraction', fraction),
  );
  bits.role = 'img';
  bits.ariaLabel = `sign ${sign}, exponent ${exponent}, fraction ${fraction}`;
  const figures = element('dl', 'figures');
  const error = describeError(value, stored);
  showFigures(figures, { Stored: Object.is(stored, -0) ? '-0' : String(stored), Error: error });
  const row = element('div', 'encoding', element('h3', '', dtype, element('small', '', hex)), bits, figures);
  row.classList.toggle('lost', error.endsWith('flow'));
  row.dataset.dtype = dtype;
  return row;
}

export function setUpPrecision(): void {
  const input = byId<HTMLInputElement>('number');
  const showProblem = (text: string) => {
    Object.assign(byId('number-problem'), { textContent: text, hidden: !text });
    input.ariaInvalid = String(Boolean(text));
  };
  const update = coalesce(
    async () => {
      const value = parseNumber(input.value);
      const encodings = await engine.encode(value);
      byId('encodings').replaceChildren(...encodings.map((encoding) => encodingRow(value, encoding)));
      showProblem('');
    },
    (error) => showProblem(messageOf(error)),
  );
  input.addEventListener('input', update);
  for (const example of byId('number-examples').children) {
    example.addEventListener('click', () => {
      input.value = example.textContent;
      update();
    });
  }
  update();
}
