import { byteSize } from '../core/dtypes.js';
import { elementCount } from '../core/sizes.js';
import { scope } from '../lifetime/scope.js';
import { concat } from '../tensor/functions.js';
import type { Tensor } from '../tensor/tensor.js';
import { allocate, fromStringBytes, storageBytes, writeElements } from '../tensor/transfer.js';
import { wholeItems } from './bytes/chunks.js';
import { MAX_STRINGS } from './formats/container.js';
import { decodeStrings } from './formats/npy-strings.js';
import { type Selection, selectedChunks, startOf } from './selection.js';
import type { Task } from './task.js';
import { quote } from './text.js';

async function* countedChunks(selection: Selection, task: Task): AsyncGenerator<Uint8Array> {
  for await (const chunk of selectedChunks(selection, task)) {
    yield chunk;
    await task.advance(chunk.length);
  }
}

/** A string tensor's size is known only at the end, so it is joined from pieces. */
async function readStrings(selection: Selection, task: Task): Promise<Tensor> {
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

/** Streams the selection to `target`, converting on the way. */
export async function decodeInto(target: Tensor, selection: Selection, task: Task): Promise<void> {
  const { stored, from, to } = selection;
  if (selection.numBytes === 0) return;
  // A bool's byte may be any number in a file, and must be 0 or 1 in a tensor.
  const asStored = from === to && from !== 'bool' && !stored.fortran && !stored.bigEndian;
  if (asStored && (await stored.input.fillDirectly(storageBytes(task.op, target), startOf(selection), task)))
    return;

  const inFileOrder = stored.fortran ? target.transpose() : target;
  try {
    let position = 0;
    for await (const chunk of wholeItems(countedChunks(selection, task), byteSize(from))) {
      writeElements(task.op, inFileOrder, position, chunk, from, { swapBytes: stored.bigEndian });
      position += chunk.length / byteSize(from);
    }
  } finally {
    if (inFileOrder !== target) inFileOrder.dispose();
  }
}

/** Reads each selection to a new tensor. If one fails, none is left. */
export async function decode(selections: readonly Selection[], task: Task): Promise<Tensor[]> {
  const tensors: (Tensor | undefined)[] = [];
  try {
    // All at once, so that a model too large for the heap fails before it is downloaded.
    for (const { to, shape } of selections)
      tensors.push(to === 'string' ? undefined : allocate(task.op, to, shape));
    for (const [index, selection] of selections.entries()) {
      const target = tensors[index];
      if (target) await decodeInto(target, selection, task);
      else tensors[index] = await readStrings(selection, task);
    }
    task.throwIfAborted();
    return tensors as Tensor[];
  } catch (error) {
    for (const tensor of tensors) tensor?.dispose();
    throw error;
  }
}
