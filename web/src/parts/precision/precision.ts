import { wordsOf } from '../../shared/errors.js';
import { formatNumber, formatPercent } from '../../shared/format.js';
import { coalesce } from '../../ui/coalesce.js';
import { button, byId, element, showFigures } from '../../ui/dom.js';
import { ask } from '../../ui/engine.js';
import { reveal } from '../../ui/navigation.js';
import type { Encoding } from '../../worker/precision.js';
import { errorOf, readNumber, spellOut, type TypedNumber } from './typed-number.js';

/** Rows for a number, or else a hint and things to type instead. */
interface View {
  rows?: HTMLElement[];
  hint?: string;
  offers?: { label: string; text: string }[];
}

/** To more digits than a float64 needs, so that it shows how it differs from what was typed. */
const shown = (value: number) =>
  Object.is(value, -0) ? '-0' : value.toPrecision(20).replace(/(?:(\.\d*[1-9])|\.)0*(?=e|$)/, '$1');

function describeError({ value, decimal }: TypedNumber, stored: number): string {
  if (!decimal) return Object.is(stored, value) ? 'exact' : 'no infinity in this type';
  if (!Number.isFinite(stored)) return 'overflow';
  if (stored === 0) return decimal.digits === 0n ? 'exact' : 'underflow';
  const error = errorOf(decimal, stored);
  if (!error) return 'exact';
  // Among the subnormals of float64, the error is itself too small for a float64.
  const percent = formatPercent(error.relative);
  return error.absolute ? `${formatNumber(error.absolute)} (${percent})` : percent;
}

function encodingRow(
  typed: TypedNumber,
  { dtype, sign, exponent, fraction, hex, stored }: Encoding,
): HTMLElement {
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
  const error = describeError(typed, stored);
  showFigures(figures, { Stored: shown(stored), Error: error });
  const row = element('div', 'encoding', element('h3', '', dtype, element('small', '', hex)), bits, figures);
  row.classList.toggle('lost', /flow|^no /.test(error));
  row.dataset.dtype = dtype;
  return row;
}

async function viewOf(text: string): Promise<View> {
  const reading = readNumber(text);
  if (reading.kind === 'unclear')
    return { hint: reading.hint, offers: reading.guesses.map((guess) => ({ label: guess, text: guess })) };
  if (reading.kind === 'number')
    return { rows: (await ask('encode', reading.value)).map((encoding) => encodingRow(reading, encoding)) };
  const floats = await ask('decode', reading.bits, reading.width);
  return {
    hint: 'That can be the bits of a float, or an integer. Read it as:',
    offers: [
      ...floats.map(({ dtype, value }) => ({ label: `${dtype}: ${shown(value)}`, text: spellOut(value) })),
      { label: `integer: ${reading.bits}`, text: String(reading.bits) },
    ],
  };
}

export function setUpPrecision(): void {
  const input = byId<HTMLInputElement>('number');
  const help = byId('number-help');
  const type = (text: string) => {
    input.value = text;
    update();
  };
  const show = ({ rows = [], hint = '', offers = [] }: View) => {
    // An offer that was pressed is about to go, and a keyboard must not lose its place.
    if (help.contains(document.activeElement)) input.focus();
    byId('encodings').replaceChildren(...rows);
    byId('number-problem').textContent = hint;
    byId('number-offers').replaceChildren(
      ...offers.map(({ label, text }) => button(label, () => type(text))),
    );
    help.hidden = !hint;
    input.ariaInvalid = String(Boolean(hint));
    if (document.activeElement === input) reveal(rows[0] ?? help, input);
  };
  const update = coalesce(
    () => viewOf(input.value),
    show,
    (error) => show({ hint: wordsOf(error).text }),
  );
  input.addEventListener('input', update);
  for (const example of byId('number-examples').children)
    example.addEventListener('click', () => type(example.textContent));
  update();
}
