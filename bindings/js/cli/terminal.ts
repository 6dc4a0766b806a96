import type { TypedArray } from '../core/arrays.js';
import { printable, quote } from '../io/text.js';
import type { Progress } from '../io/types.js';

const BAR_WIDTH = 30;
const REDRAW_MS = 100;
/** One long name should not widen every row. */
const MAX_NAME_LENGTH = 200;
const CLEAR_LINE = '\r\x1b[K';

/** A mistake in the command line, as opposed to a failure of the work. */
export class UsageError extends Error {}

export function warn(text: string): void {
  process.stderr.write(`halftensor: warning: ${text}\n`);
}

export function formatSize(bytes: number): string {
  const units = ['B', 'kB', 'MB', 'GB', 'TB'];
  const power = units.findLastIndex((_, index) => index === 0 || bytes >= 0.99995 * 1000 ** index);
  return `${power === 0 ? bytes : (bytes / 1000 ** power).toFixed(1)} ${units[power]}`;
}

export function formatName(name: string): string {
  return name.length > MAX_NAME_LENGTH ? quote(name) : printable(name);
}

/** JSON has no NaN or infinity, and most of its readers would round a large integer, so those go as text. */
function exact(_: string, value: unknown): unknown {
  if (ArrayBuffer.isView(value)) return Array.from(value as TypedArray);
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
}

export function formatJson(report: object): string {
  const lines = JSON.stringify(report, exact, 2).split('\n');
  return lines.map((line) => `${printable(line)}\n`).join('');
}

/** Lines up `rows`. The first `textColumns` keep left, and the rest, being numbers, keep right. */
export function formatTable(rows: readonly (readonly string[])[], textColumns: number): string {
  const widths = rows[0]!.map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]!.length), 0),
  );
  const pad = (cell: string, column: number): string =>
    column < textColumns ? cell.padEnd(widths[column]!) : cell.padStart(widths[column]!);
  return rows.map((row) => `${row.map(pad).join('  ').trimEnd()}\n`).join('');
}

/** Runs `work` under a progress bar, if standard error is a terminal. */
export async function withProgressBar<T>(
  work: (onProgress?: (progress: Progress) => void) => Promise<T>,
): Promise<T> {
  const { stderr } = process;
  if (!stderr.isTTY) return work();
  let drawnAt = 0;
  try {
    return await work(({ loaded, total }) => {
      if (!total || Date.now() - drawnAt < REDRAW_MS) return;
      drawnAt = Date.now();
      const bar = '#'.repeat(Math.round((BAR_WIDTH * loaded) / total)).padEnd(BAR_WIDTH, '-');
      const line = `[${bar}] ${Math.floor((100 * loaded) / total)}% of ${formatSize(total)}`;
      // A line that wraps could not be cleared.
      stderr.write(CLEAR_LINE + line.slice(0, (stderr.columns || Infinity) - 1));
    });
  } finally {
    stderr.write(CLEAR_LINE);
  }
}
