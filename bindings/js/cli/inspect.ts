import { elementCount } from '../core/sizes.js';
import { type Container, entryOf, type StoredTensor } from '../io/formats/container.js';
import { openContainer } from '../io/formats/detect.js';
import { Task } from '../io/task.js';
import { plural, printable, quote } from '../io/text.js';
import { hasStats, measure, type Stats } from './stats.js';
import { formatSize, formatTable, warn, withProgressBar } from './terminal.js';

const COLUMNS = ['name', 'dtype', 'shape', 'size'];
const TEXT_COLUMNS = 3;
const STATS_COLUMNS = ['min', 'max', 'NaN', 'inf', 'f16 overflow', 'f16 to zero'];
/** One long name should not widen every row. */
const MAX_NAME_LENGTH = 200;

type AllStats = ReadonlyMap<StoredTensor, Stats>;

function formatBound(value: Stats['min']): string {
  if (value === null) return '-';
  const isExact = typeof value === 'bigint' || Number.isSafeInteger(value);
  return String(isExact ? value : Number(value.toPrecision(5)));
}

function statsCells(stats: Stats | undefined): string[] {
  if (!stats) return STATS_COLUMNS.map(() => '-');
  const { min, max, nan, infinite, float16Overflow, float16Underflow } = stats;
  return [
    formatBound(min),
    formatBound(max),
    ...[nan, infinite, float16Overflow, float16Underflow].map(String),
  ];
}

function asTable({ format, metadata, tensors }: Container, stats?: AllStats): string {
  const all = [...tensors.values()];
  const rows = all.map((stored) => [
    stored.name.length > MAX_NAME_LENGTH ? quote(stored.name) : printable(stored.name),
    stored.dtype ?? `${printable(stored.typeName.slice(0, MAX_NAME_LENGTH))} (unsupported)`,
    `[${stored.shape.join(', ')}]`,
    formatSize(stored.numBytes),
    ...(stats ? statsCells(stats.get(stored)) : []),
  ]);
  const values = all.reduce((sum, { shape }) => sum + elementCount(shape), 0);
  const bytes = all.reduce((sum, { numBytes }) => sum + numBytes, 0);
  return [
    formatTable([stats ? [...COLUMNS, ...STATS_COLUMNS] : COLUMNS, ...rows], TEXT_COLUMNS),
    `\n${format}: ${plural(all.length, 'tensor')}, ${plural(values, 'value')}, ${formatSize(bytes)}\n`,
    ...Object.entries(metadata).map(([key, value]) => `metadata ${quote(key)}: ${quote(value)}\n`),
  ].join('');
}

function asJson({ format, metadata, tensors }: Container, stats?: AllStats): string {
  const entries = [...tensors.values()].map((stored) => ({
    name: stored.name,
    ...entryOf(stored),
    stats: stats && (stats.get(stored) ?? null),
  }));
  // Most readers of JSON would round a larger integer, so it goes as text.
  const exact = (_: string, value: unknown): unknown =>
    typeof value !== 'bigint' ? value : Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  const lines = JSON.stringify({ format, metadata, tensors: entries }, exact, 2).split('\n');
  return lines.map((line) => `${printable(line)}\n`).join('');
}

async function measureAll(container: Container, signal: AbortSignal): Promise<AllStats> {
  const numeric = [...container.tensors.values()].filter(hasStats);
  return withProgressBar(async (onProgress) => {
    const task = new Task('inspect', { signal, onProgress });
    task.expect(numeric.reduce((sum, { numBytes }) => sum + numBytes, 0));
    const stats = new Map<StoredTensor, Stats>();
    for (const stored of numeric) stats.set(stored, await measure(stored, task));
    return stats;
  });
}

export async function inspect(
  file: string,
  options: { stats?: boolean; json?: boolean },
  signal: AbortSignal,
): Promise<void> {
  const container = await openContainer(file, new Task('inspect', { signal }));
  try {
    for (const { text } of container.flaws) warn(text);
    const stats = options.stats ? await measureAll(container, signal) : undefined;
    process.stdout.write(options.json ? asJson(container, stats) : asTable(container, stats));
  } finally {
    await container.close();
  }
}
