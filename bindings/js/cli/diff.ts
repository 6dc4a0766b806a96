import type { Container, StoredTensor } from '../io/formats/container.js';
import { openContainer } from '../io/formats/detect.js';
import { totalBytes } from '../io/selection.js';
import { Task } from '../io/task.js';
import { plural } from '../io/text.js';
import { type Distance, distanceBetween } from './distance.js';
import { allowAnyOrder, findFile, type NameFlags, picked } from './input.js';
import { formatJson, formatName, formatTable, warn, withProgressBar } from './terminal.js';

const COLUMNS = ['name', 'dtype', 'shape', 'differing', 'max error', 'relative RMS'];
const TEXT_COLUMNS = 3;
const NOT_COMPARED = { differing: null, maxError: null, relativeRms: null };

type Row = { name: string; dtypes: string[]; shapes: (readonly number[])[] } & (
  Distance | typeof NOT_COMPARED
);

interface Report {
  readonly same: boolean;
  readonly tensors: readonly Row[];
  readonly onlyInA: readonly string[];
  readonly onlyInB: readonly string[];
}

function asTable({ tensors, onlyInA, onlyInB }: Report): string {
  const pair = ([a, b]: string[]): string => (a === b ? a : `${a} -> ${b}`);
  const rows = tensors.map(({ name, dtypes, shapes, differing, maxError, relativeRms }) => [
    formatName(name),
    pair(dtypes.map(formatName)),
    pair(shapes.map((shape) => `[${shape.join(', ')}]`)),
    String(differing ?? 'not compared'),
    ...[maxError, relativeRms].map((error) =>
      (error === null ? '-' : error && error.toExponential(2)).toString(),
    ),
  ]);
  const changed = tensors.filter(({ differing }) => differing !== 0).length;
  return [
    formatTable([COLUMNS, ...rows], TEXT_COLUMNS),
    ...onlyInA.map((name) => `only in A: ${formatName(name)}\n`),
    ...onlyInB.map((name) => `only in B: ${formatName(name)}\n`),
    `\n${plural(tensors.length, 'tensor')} in both, ${changed} of them different; ${onlyInA.length} only in A, ${onlyInB.length} only in B\n`,
  ].join('');
}

async function compare([first, second]: readonly Container[], signal: AbortSignal): Promise<Report> {
  const pairs = [...first.tensors.values()].flatMap((a): StoredTensor[][] =>
    second.tensors.has(a.name) ? [[a, second.tensors.get(a.name)!]] : [],
  );
  const hasOneShape = ([a, b]: StoredTensor[]): boolean => a.shape.join() === b.shape.join();
  const read = pairs.filter(hasOneShape);
  await allowAnyOrder(
    second,
    read.map(([, b]) => b),
    new Task('diff', { signal }),
  );
  const tensors = await withProgressBar(async (onProgress) => {
    const task = new Task('diff', { signal, onProgress });
    task.expect(totalBytes(read.flat()));
    const rows: Row[] = [];
    for (const [a, b] of pairs) {
      const distance = hasOneShape([a, b]) ? await distanceBetween(a, b, task) : undefined;
      rows.push({
        name: a.name,
        dtypes: [a.typeName, b.typeName],
        shapes: [a.shape, b.shape],
        ...(distance ?? NOT_COMPARED),
      });
    }
    return rows;
  });
  const onlyIn = (one: Container, other: Container): string[] =>
    [...one.tensors.keys()].filter((name) => !other.tensors.has(name));
  const [onlyInA, onlyInB] = [onlyIn(first, second), onlyIn(second, first)];
  return {
    same: onlyInA.length + onlyInB.length === 0 && tensors.every(({ differing }) => differing === 0),
    tensors,
    onlyInA,
    onlyInB,
  };
}

/** Gives whether the files have the same names, shapes and values. */
export async function diff(
  locations: readonly string[],
  flags: NameFlags & { json?: boolean },
  signal: AbortSignal,
): Promise<boolean> {
  const task = new Task('diff', { signal });
  const containers: Container[] = [];
  try {
    for (const location of locations)
      containers.push(await openContainer(await findFile(location, task), task));
    for (const { text } of containers.flatMap(({ flaws }) => flaws)) warn(text);
    const report = await compare(picked(containers, flags, task), signal);
    process.stdout.write(flags.json ? formatJson(report) : asTable(report));
    return report.same;
  } finally {
    for (const container of containers) await container.close();
  }
}
