// Reads a number as people type it, and compares its digits exactly with a stored value.

/** `digits` times ten to the `exponent`. */
interface Decimal {
  digits: bigint;
  exponent: number;
}

export interface TypedNumber {
  /** The nearest float64, which may have overflowed or underflowed. */
  value: number;
  /** Absent for infinity and NaN. */
  decimal?: Decimal;
}

export type Reading =
  | ({ kind: 'number' } & TypedNumber)
  | { kind: 'bits'; bits: bigint; width: number }
  | { kind: 'unclear'; hint: string; guesses: string[] };

const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
const LONGEST = 2000;

function guessesFor(text: string): string[] {
  const bare = text.replace(/[\s_'’]/g, '');
  const isGrouped = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(bare);
  const hasDecimalComma = /^[+-]?(\d*|\d{1,3}(\.\d{3})+),\d+(e[+-]?\d+)?$/i.test(bare);
  const guesses = [
    bare,
    hasDecimalComma && bare.replaceAll('.', '').replace(',', '.'),
    isGrouped && bare.replaceAll(',', ''),
  ];
  return guesses.filter((guess): guess is string => guess !== false && DECIMAL.test(guess));
}

export function readNumber(typed: string): Reading {
  // This turns full-width digits and odd spaces into plain ones.
  const text = typed.normalize('NFKC').replaceAll('−', '-').trim();
  if (text.length > LONGEST)
    return { kind: 'unclear', hint: `Type at most ${LONGEST} characters.`, guesses: [] };
  if (/^[+-]?nan$/i.test(text)) return { kind: 'number', value: NaN };
  if (/^[+-]?(inf|infinity|∞)$/i.test(text))
    return { kind: 'number', value: text[0] === '-' ? -Infinity : Infinity };
  if (/^0(x[\da-f]{1,16}|b[01]{1,64})$/i.test(text))
    return { kind: 'bits', bits: BigInt(text), width: (text.length - 2) * (/x/i.test(text) ? 4 : 1) };

  const [isDecimal, sign, whole, fraction = '', power = '0'] = DECIMAL.exec(text) ?? [];
  if (isDecimal) {
    const decimal = { digits: BigInt(sign + whole + fraction), exponent: Number(power) - fraction.length };
    return { kind: 'number', value: Number(text), decimal };
  }
  const guesses = guessesFor(text);
  const hint =
    guesses.length > 0
      ? 'Use a point before the decimals, and nothing between the thousands. Did you mean:'
      : 'Type a number, such as 0.1, -2.5e-8 or Infinity.';
  return { kind: 'unclear', hint, guesses };
}

/** Every finite float is a decimal: m / 2^k is m * 5^k / 10^k. */
function decimalOf(value: number): Decimal {
  let doublings = 0;
  for (; !Number.isInteger(value); doublings++) value *= 2;
  return { digits: BigInt(value) * 5n ** BigInt(doublings), exponent: -doublings };
}

/** All the digits of a float, so that typing them gives it exactly. */
export function spellOut(value: number): string {
  if (value === 0 || !Number.isFinite(value)) return Object.is(value, -0) ? '-0' : String(value);
  const { digits, exponent } = decimalOf(Math.abs(value));
  const padded = String(digits).padStart(1 - exponent, '0');
  const spelt = exponent === 0 ? padded : `${padded.slice(0, exponent)}.${padded.slice(exponent)}`;
  return value < 0 ? `-${spelt}` : spelt;
}

/** The stored value less the typed one, which are both finite and not zero. Absent if they are equal. */
export function errorOf(typed: Decimal, stored: number): { absolute: number; relative: number } | undefined {
  const kept = decimalOf(stored);
  const exponent = Math.min(typed.exponent, kept.exponent);
  const [from, to] = [typed, kept].map((each) => each.digits * 10n ** BigInt(each.exponent - exponent));
  if (from === to) return undefined;
  const shift = String(from).length + 17;
  const ratio = ((to - from) * 10n ** BigInt(shift)) / from;
  return { absolute: Number(`${to - from}e${exponent}`), relative: Math.abs(Number(`${ratio}e${-shift}`)) };
}
