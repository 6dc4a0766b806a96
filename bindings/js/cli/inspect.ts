import { elementCount } from '../core/sizes.js';
import { type Container, entryOf, type StoredTensor } from '../io/formats/container.js';
import { openContainer } from '../io/formats/detect.js';
import type { FileProperty } from '../io/properties.js';
import { totalBytes } from '../io/selection.js';
import { Task } from '../io/task.js';
import { plural, quote } from '../io/text.js';
import { findFile, type NameFlags, picked } from './input.js';
import { hasStats, measure, type Stats } from './stats.js';
import { formatJson, formatName, formatSize, formatTable, warn, withProgressBar } from './terminal.js';

const COLUMNS = ['name', 'dtype', 'shape', 'size'];
const TEXT_COLUMNS = 3;
const STATS_COLUMNS = ['min', 'max', 'NaN', 'inf', 'f16 overflow', 'f16 to zero'];
const MAX_ITEMS = 5;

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

function formatValue(value: unknown, type: string): string {
  if (typeof value === 'string') return quote(value);
  if (type === 'float32') return shortestFloat32(value as number);
  return typeof value === 'object' ? formatProperty(value as FileProperty) : String(value);
}

/** With no more digits than tell it from its neighbours, so that 1e-5 does not show as 0.000009999999747378752. */
function shortestFloat32(value: number): string {
  const roundings = Array.from({ length: 9 }, (_, index) => Number(value.toPrecision(index + 1)));
  return String(roundings.find((rounded) => Math.fround(rounded) === value) ?? value);
}

function formatProperty({ type, value }: FileProperty): string {
  if (typeof value !== 'object') return `${type} ${formatValue(value, type)}`;
  const itemType = type.slice(0, -'[]'.length);
  // One of each nested array, which keeps the line short however deep they go.
  const shown = Array.from<unknown>(value.slice(0, itemType === 'array' ? 1 : MAX_ITEMS));
  const items = shown.map((item) => formatValue(item, itemType));
  return `${itemType}[${value.length}] [${[...items, ...(value.length > shown.length ? ['…'] : [])].join(', ')}]`;
}

function asTable({ format, metadata, properties, tensors }: Container, stats?: AllStats): string {
  const all = [...tensors.values()];
  const rows = all.map((stored) => [
    formatName(stored.name),
    stored.format ?? stored.dtype ?? `${formatName(stored.typeName)} (unsupported)`,
    `[${stored.shape.join(', ')}]`,
    formatSize(stored.numBytes),
    ...(stats ? statsCells(stats.get(stored)) : []),
  ]);
  const values = all.reduce((sum, { shape }) => sum + elementCount(shape), 0);
  const bytes = totalBytes(all);
  return [
    formatTable([stats ? [...COLUMNS, ...STATS_COLUMNS] : COLUMNS, ...rows], TEXT_COLUMNS),
    `\n${format}: ${plural(all.length, 'tensor')}, ${plural(values, 'value')}, ${formatSize(bytes)}\n`,
    ...(properties
      ? Array.from(properties, ([key, property]) => `property ${quote(key)}: ${formatProperty(property)}\n`)
      : Object.entries(metadata).map(([key, value]) => `metadata ${quote(key)}: ${quote(value)}\n`)),
  ].join('');
}

function asJson({ format, metadata, properties, tensors }: Container, stats?: AllStats): string {
  const entries = [...tensors.values()].map((stored) => ({
    name: stored.name,
    ...entryOf(stored),
    stats: stats && (stats.get(stored) ?? null),
  }));
  return formatJson({
    format,
    metadata,
    properties: properties && Object.fromEntries(properties),
    tensors: entries,
  });
}

async function measureAll(container: Container, signal: AbortSignal): Promise<AllStats> {
  const numeric = [...container.tensors.values()].filter(hasStats);
  return withProgressBar(async (onProgress) => {
    const task = new Task('inspect', { signal, onProgress });
    task.expect(totalBytes(numeric));
    const stats = new Map<StoredTensor, Stats>();
    for (const stored of numeric) stats.set(stored, await measure(stored, task));
    return stats;
  });
}

export async function inspect(
  file: string,
  options: NameFlags & { stats?: boolean; json?: boolean },
  signal: AbortSignal,
): Promise<void> {
  const task = new Task('inspect', { signal });
  const whole = await openContainer(await findFile(file, task), task);
  try {
    for (const { text } of whole.flaws) warn(text);
    const [container] = picked([whole], options, task);
    const stats = options.stats ? await measureAll(container, signal) : undefined;
    process.stdout.write(options.json ? asJson(container, stats) : asTable(container, stats));
  } finally {
    await whole.close();
  }
}
