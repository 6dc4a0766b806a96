export const formatCount = (count: number | bigint): string => count.toLocaleString('en');

export const plural = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

export const quote = (name: string): string => `“${name}”`;

const orderOf = (value: number) => Math.floor(Math.log10(Math.abs(value)));

/** To a few significant digits. Below a million, no digit before the point is rounded away. */
export function formatNumber(value: number, digits = 3): string {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-3 || size >= 1e6)) return value.toExponential(digits - 1);
  return value.toLocaleString('en', { maximumSignificantDigits: Math.max(digits, orderOf(size) + 1) });
}

/** With enough digits to tell it from a value that is `step` away. */
export function formatApart(value: number, step: number): string {
  const digits = value && step ? orderOf(value) - orderOf(step) + 1 : 0;
  return formatNumber(value, Math.min(Math.max(digits, 3), 17));
}

/** With the fewest digits that give the very value back, as a float32 if it is one. */
export function formatExact(value: number | bigint): string {
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) return formatCount(value);
  const round = Math.fround(value) === value ? Math.fround : Number;
  let digits = 1;
  while (round(Number(value.toPrecision(digits))) !== value) digits++;
  return formatNumber(Number(value.toPrecision(digits)), digits);
}

export function formatBytes(bytes: number): string {
  const rounded = Number(bytes.toPrecision(3));
  const power = Math.min(Math.floor(Math.log10(Math.max(rounded, 1)) / 3), 3);
  return `${formatNumber(rounded / 1000 ** power)} ${['B', 'kB', 'MB', 'GB'][power]}`;
}

export const totalBytes = (parts: { numBytes: number }[]): number =>
  parts.reduce((sum, { numBytes }) => sum + numBytes, 0);

export const formatPercent = (fraction: number): string => `${formatNumber(100 * fraction)}%`;

export const formatTime = (milliseconds: number): string => `${formatNumber(milliseconds)} ms`;

/** As minutes and seconds. */
export const formatClock = (seconds: number): string =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, '0')}`;
