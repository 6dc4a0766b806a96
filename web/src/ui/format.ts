const threeDigits = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

export const formatCount = (count: number): string => count.toLocaleString('en');

export const plural = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

export function formatBytes(bytes: number): string {
  const rounded = Number(bytes.toPrecision(3));
  const power = Math.min(Math.floor(Math.log10(Math.max(rounded, 1)) / 3), 3);
  return `${threeDigits.format(rounded / 1000 ** power)} ${['B', 'kB', 'MB', 'GB'][power]}`;
}

/** Three significant digits. */
export function formatNumber(value: number): string {
  const size = Math.abs(value);
  return size !== 0 && (size < 1e-3 || size >= 1e6) ? value.toExponential(2) : threeDigits.format(value);
}

export const formatPercent = (fraction: number): string => `${formatNumber(100 * fraction)}%`;

export const formatTime = (milliseconds: number): string => `${formatNumber(milliseconds)} ms`;

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // The library names the call that failed, which means nothing to a visitor.
  return error.name === 'TensorError' ? error.message.replace(/^[\w.]+: /, '') : error.message;
}
