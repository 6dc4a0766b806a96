import { elementCount } from '../core/sizes.js';
import { scope } from '../lifetime/scope.js';
import { concat } from '../tensor/functions.js';
import { allocateQuantized, isQuantized, type QuantizedTensor } from '../tensor/quantized.js';
import type { Tensor } from '../tensor/tensor.js';
import { allocate, fromStringBytes } from '../tensor/transfer.js';
import { decodeInto } from './elements.js';
import { MAX_STRINGS } from './formats/container.js';
import { decodeStrings } from './formats/npy-strings.js';
import { fillBlocks } from './quantize.js';
import { countedChunks, type Selection } from './selection.js';
import type { Task } from './task.js';
import { quote } from './text.js';

export type Decoded = Tensor | QuantizedTensor;

/** A string tensor's size is known only at the end, so it is joined from pieces. */
export async function readStrings(selection: Selection, task: Task): Promise<Tensor> {
  const { stored, shape } = selection;
  const count = elementCount(shape);
  if (count > MAX_STRINGS) {
    throw task.error(
      'FORMAT',
      `${quote(stored.name)} has ${count} strings; the limit is ${MAX_STRINGS} at a time`,
    );
  }
  const pieces: Tensor[] = [];
  try {
    for await (const strings of decodeStrings(stored, countedChunks(selection, task), count, task)) {
      pieces.push(fromStringBytes(task.op, strings, [strings.length]));
    }
    return scope(() => {
      const flat = concat(pieces);
      return stored.fortran
        ? flat
            .reshape([...shape].reverse())
            .transpose()
            .contiguous()
        : flat.reshape(shape);
    });
  } finally {
    for (const piece of pieces) piece.dispose();
  }
}

/** Reads each selection to a new tensor. If one fails, none is left. */
export async function decode(selections: readonly Selection[], task: Task): Promise<Decoded[]> {
  const tensors: (Decoded | undefined)[] = [];
  try {
    // All at once, so that a model too large for the heap fails before it is downloaded.
    for (const { to, format, shape } of selections) {
      if (format) tensors.push(allocateQuantized(task.op, format, shape));
      else tensors.push(to === 'string' ? undefined : allocate(task.op, to, shape));
    }
    for (const [index, selection] of selections.entries()) {
      const target = tensors[index];
      if (isQuantized(target)) await fillBlocks(target, selection, task);
      else if (target) await decodeInto(target, selection, task);
      else tensors[index] = await readStrings(selection, task);
    }
    task.throwIfAborted();
    return tensors as Decoded[];
  } catch (error) {
    for (const tensor of tensors) tensor?.dispose();
    throw error;
  }
}
