// A tensor as text, laid out as NumPy does it.
import { type DType, type ElementOf, type FloatDType, isFloat } from '../core/dtypes.js';
import { shortestDecimal } from './float-formats.js';
import type { Tensor } from './tensor.js';
import type { Nested } from './types.js';

const OPENING = 'tensor(';
const GAP = '...';
const LINE_WIDTH = 80;
const LONGEST_TEXT = 60;

/** A tensor with more elements shows only the ends of its axes. */
const MOST_IN_FULL = 1000;
const EDGE_ITEMS = 3;

/** What JSON leaves as it is, though it would move a terminal's cursor or reorder the line. */
const CONTROLS = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

function formatText(text: string): string {
  const shown = text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT).replace(/\p{Cs}$/u, '')}…` : text;
  return JSON.stringify(shown).replace(
    CONTROLS,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function formatFloat(dtype: FloatDType, value: number): string {
  if (value < 0 || Object.is(value, -0)) return `-${formatFloat(dtype, -value)}`;
  // Padding with zeros would be no shorter than a whole number's own digits: 65504, not 65500.
  if (!Number.isFinite(value) || (Number.isInteger(value) && value < 1e8)) return `${value}`;
  const decimal = shortestDecimal(dtype, value);
  return decimal < 1e-4 || decimal >= 1e8 ? decimal.toExponential() : `${decimal}`;
}

function formatElement(dtype: DType, value: ElementOf<DType>): string {
  if (typeof value === 'string') return formatText(value);
  return isFloat(dtype) ? formatFloat(dtype, value as number) : `${value}`;
}

/** For each axis, the positions to show, with `null` for a gap. */
function choosePositions({ shape, size }: Tensor): (number | null)[][] {
  let shown = 1;
  const axes = [...shape].reverse().map((length) => {
    // Many short axes would multiply without bound, so the outer ones give way.
    const wanted = size > MOST_IN_FULL ? Math.min(length, 2 * EDGE_ITEMS) : length;
    const count = shown * wanted <= MOST_IN_FULL ? wanted : shown * 2 <= MOST_IN_FULL ? 2 : 1;
    shown *= count;
    const head = count === length ? count : Math.ceil(count / 2);
    const positions: (number | null)[] = Array.from({ length: count }, (_, i) =>
      i < head ? i : length - count + i,
    );
    if (count < length) positions.splice(head, 0, null);
    return positions;
  });
  return axes.reverse();
}

/** `column` is where the opening bracket stands. */
function layOut(block: Nested<string>, rank: number, column: number, width: number): string {
  if (typeof block === 'string') return block === GAP ? block : block.padStart(width);
  const items = block.map((item) => layOut(item, rank - 1, column + 1, width));
  const lineBreak = `,${'\n'.repeat(Math.max(rank - 1, 1))}${' '.repeat(column + 1)}`;
  if (rank > 1) return `[${items.join(lineBreak)}]`;
  let end = column + 1;
  const parts = items.map((item, i) => {
    const wraps = i > 0 && end + item.length >= LINE_WIDTH;
    end = (wraps ? column + 1 : end) + item.length + ', '.length;
    return (wraps ? lineBreak : i > 0 ? ', ' : '') + item;
  });
  return `[${parts.join('')}]`;
}

function formatValues(tensor: Tensor): string {
  if (tensor.size === 0) return '[]';
  const { dtype, rank } = tensor;
  const positions = choosePositions(tensor);
  let width = 0;
  function read(coordinates: number[]): Nested<string> {
    if (coordinates.length < rank) {
      return positions[coordinates.length].map((at) => (at === null ? GAP : read([...coordinates, at])));
    }
    const text = formatElement(dtype, tensor.getObject(...coordinates));
    if (dtype !== 'string') width = Math.max(width, text.length);
    return text;
  }
  const cells = read([]);
  return layOut(cells, rank, OPENING.length, width);
}

/** It reads only the elements that it shows. */
export function formatTensor(tensor: Tensor): string {
  const values = OPENING + (tensor.isDisposed ? '<disposed>' : formatValues(tensor));
  const facts = `shape=[${tensor.shape}], dtype=${tensor.dtype})`;
  const fits = values.length - values.lastIndexOf('\n') + facts.length < LINE_WIDTH;
  return `${values},${fits ? ' ' : `\n${' '.repeat(OPENING.length)}`}${facts}`;
}
