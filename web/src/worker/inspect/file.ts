// Lists a tensor file, and examines its tensors. Nothing stays in the heap between requests.
import * as ht from 'halftensor';
import { isLlamaCppModel, isMultipliedWeight } from '../../../../bindings/js/cli/llama-cpp.js';
import type { TensorEntry } from '../../shared/conversion.js';
import { explained } from '../../shared/errors.js';
import { quote } from '../../shared/format.js';
import { isOutOfMemory, type Job } from '../job.js';
import { type HeatMap, heatMap } from './heat-map.js';
import { type Statistics, statistics } from './statistics.js';

export type TensorReport = Statistics & { heatMap?: HeatMap };

/** Lends `use` the opened file. `whenFull` says what to do if the heap is too small for that. */
export async function withFile<Result>(
  job: Job,
  file: File,
  whenFull: string,
  use: (opened: ht.TensorFile) => Promise<Result> | Result,
) {
  let opened;
  try {
    opened = await ht.open(file, job.streaming('Opening'));
    return await use(opened);
  } catch (error) {
    throw isOutOfMemory(error) ? explained(whenFull, error) : error;
  } finally {
    await opened?.close();
  }
}

export function entriesOf(opened: ht.TensorFile): TensorEntry[] {
  const isModel = isLlamaCppModel(opened);
  return Array.from(opened.entries, ([name, entry]) => {
    const { shape, numBytes, format } = entry;
    const dtype = entry.unsupported ? null : entry.dtype;
    const kind = !dtype ? 'unreadable' : format ? 'blocks' : dtype.includes('float') ? 'floats' : 'other';
    const isMatrix = isModel ? isMultipliedWeight({ name, dtype, shape }) : shape.length === 2;
    return {
      name,
      type: format ?? entry.dtype,
      kind,
      shape,
      numBytes,
      isMatrix,
      isSpared: isModel && !isMatrix,
    };
  });
}

export function list(job: Job, file: File) {
  return withFile(job, file, 'The page has run out of memory. Reload it, and try again.', (opened) => ({
    format: opened.format,
    entries: entriesOf(opened),
    warnings: opened.warnings,
  }));
}

export function examine(job: Job, file: File, name: string): Promise<TensorReport> {
  const whenFull =
    `${quote(name)} is too large for this page, whose memory holds 4 GB at most. ` +
    'The command “halftensor inspect FILE --stats” measures a tensor of any size.';
  return withFile(job, file, whenFull, async (opened) => {
    const entry = opened.entries.get(name);
    if (entry?.unsupported) throw new Error(`This tensor is ${entry.dtype}, which halftensor cannot read.`);
    if (entry?.dtype === 'string') throw new Error('This tensor holds text, so there is nothing to measure.');
    const tensor = await opened.read(name, job.streaming('Reading'));
    try {
      const found = await statistics(job, tensor);
      return { ...found, heatMap: tensor.size > 0 ? heatMap(tensor, found) : undefined };
    } finally {
      tensor.dispose();
    }
  });
}
