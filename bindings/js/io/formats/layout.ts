// The checks for a format whose header says where each tensor lies.
import type { Input } from '../bytes/input.js';
import type { Task } from '../task.js';
import { plural, quote } from '../text.js';
import { type Flaw, flawOf, type StoredTensor } from './container.js';

export function alignUp(position: number, alignment: number): number {
  return Math.ceil(position / alignment) * alignment;
}

/**
 * Checks that the tensors, which are in order, lie apart and within the file. Gives a flaw for the bytes that are
 * neither used nor padding.
 */
export async function checkLayout(
  tensors: readonly StoredTensor[],
  headerBytes: number,
  input: Input,
  task: Task,
  alignment = 1,
): Promise<Flaw[]> {
  let [end, between] = [headerBytes, 0];
  for (const { name, offset, numBytes } of tensors) {
    // An empty tensor takes no room, wherever it is said to be.
    if (numBytes === 0) continue;
    if (offset < end) throw input.invalid(task, `has a bad header: tensor ${quote(name)} overlaps another`);
    between += offset - alignUp(end, alignment);
    end = offset + numBytes;
  }
  if (!Number.isSafeInteger(end)) throw input.invalid(task, 'has a bad header: its sizes overflow');
  await input.require(end, task);
  const after = (input.size ?? end) - alignUp(end, alignment);
  const unused = (count: number, place: string): Flaw[] =>
    count > 0 ? [flawOf(input, `has ${plural(count, 'unused byte')} ${place}`, { isUnread: true })] : [];
  return [...unused(between, 'between its tensors'), ...unused(after, 'after its last tensor')];
}
