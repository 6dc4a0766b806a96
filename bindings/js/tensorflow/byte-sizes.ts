// Counts of bytes as text, in JavaCPP's notation.
import { checkCount, parseByteSize, refuse } from '../core/checks.js';

const UNITS = ['', 'K', 'M', 'G', 'T'];

/** JavaCPP keeps a unit until the next would leave three digits. */
const NEXT_UNIT_FROM = 100 * 1024;

export function formatBytes(bytes: number): string {
  let count = checkCount('formatBytes', 'the size', bytes);
  let unit = 0;
  for (; count >= NEXT_UNIT_FROM && unit < UNITS.length - 1; unit++) count = Math.floor(count / 1024);
  return count + UNITS[unit];
}

export function parseBytes(text: string, base: number | undefined): number {
  const op = 'parseBytes';
  if (typeof text !== 'string') refuse(op, 'the size', `text such as '512m'`, text);
  const percent = /^(\d+)\s*%$/.exec(text.trim())?.[1];
  if (percent === undefined) return parseByteSize(op, text);
  return parseByteSize(op, Number((BigInt(percent) * BigInt(checkCount(op, 'the base', base))) / 100n));
}
