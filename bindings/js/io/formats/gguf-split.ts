// A split set: NAME-00001-of-00003.gguf and so on. Each part is a whole GGUF file, and the first has the properties.
import { Input } from '../bytes/input.js';
import { SourcePool } from '../bytes/pool.js';
import { mapConcurrently } from '../concurrent.js';
import { splitEnding } from '../paths.js';
import type { Task } from '../task.js';
import { plural, quote } from '../text.js';
import { type Container, flawOf, type StoredTensor } from './container.js';
import { GGUF_SIGNATURE } from './gguf-types.js';
import { integerOf, readGgufFile } from './gguf.js';
import { asLatin1, wrongFile } from './wrong-file.js';

const KEYS = { index: 'split.no', count: 'split.count', tensors: 'split.tensors.count' };

type Part = Required<Container>;

function placeOf({ properties }: Part): { index: number; count: number } {
  return {
    index: integerOf(properties.get(KEYS.index)) ?? 0,
    count: integerOf(properties.get(KEYS.count)) ?? 1,
  };
}

/** The file names of the parts after the first. */
function laterNames({ source, label }: Input, count: number, task: Task): string[] {
  const ending = (number: number): string => splitEnding(number, count);
  const refuse = (remedy: string): Error =>
    task.error(
      'ARGUMENT',
      `${label} is the first of ${count} parts; ${remedy}, so that the others can be found`,
    );
  if (!source.sibling) throw refuse('pass its path or URL');
  if (!source.name?.endsWith(ending(1))) throw refuse(`its name must end in ${ending(1)}`);
  const stem = source.name.slice(0, -ending(1).length);
  return Array.from({ length: count - 1 }, (_, index) => stem + ending(index + 2));
}

function combine(input: Input, parts: readonly Part[], task: Task): Omit<Container, 'close'> {
  const [first] = parts;
  const tensors = new Map<string, StoredTensor>();
  for (const stored of parts.flatMap((part) => [...part.tensors.values()])) {
    if (tensors.has(stored.name))
      throw input.invalid(task, `has the tensor ${quote(stored.name)} in two parts`);
    tensors.set(stored.name, stored);
  }
  const promised = integerOf(first.properties.get(KEYS.tensors)) ?? tensors.size;
  if (promised !== tensors.size) {
    throw input.invalid(task, `promises ${plural(promised, 'tensor')}, but its parts hold ${tensors.size}`);
  }
  // A file that is written from the set is not a part.
  for (const key of Object.values(KEYS)) first.properties.delete(key);
  return {
    ...first,
    tensors,
    headerBytes: parts.reduce((sum, { headerBytes }) => sum + headerBytes, 0),
    flaws: parts.flatMap(({ flaws }) => flaws),
  };
}

/** Opens a GGUF file and, if it is the first part of a set, the others. */
export async function readGguf(input: Input, task: Task): Promise<Container> {
  const first = await readGgufFile(input, task);
  const { index, count } = placeOf(first);
  if (count < 2) return first;
  if (index !== 0) {
    const text = `is part ${index + 1} of ${count}; open the first to get the whole set`;
    return { ...first, flaws: [flawOf(input, text), ...first.flaws] };
  }
  if (count > 0xffff) throw input.invalid(task, `has a bad header: it promises ${count} parts`);

  const inputs = [input];
  const close = async (): Promise<void> => void (await Promise.all(inputs.map((each) => each.close())));
  const pool = new SourcePool();
  const headersOnly = task.subtask();

  async function openPart([earlier, name]: [number, string]): Promise<Part> {
    const later = new Input(await pool.add(await input.source.sibling!([name], headersOnly), headersOnly));
    inputs.push(later);
    if (asLatin1(await later.head(GGUF_SIGNATURE.length, headersOnly)) !== GGUF_SIGNATURE) {
      throw await wrongFile(later, 'a GGUF file', headersOnly);
    }
    const part = await readGgufFile(later, headersOnly);
    const place = placeOf(part);
    if (place.index === earlier + 1 && place.count === count) return part;
    throw later.invalid(task, `is part ${place.index + 1} of ${place.count}, whatever its name says`);
  }

  try {
    const others = await mapConcurrently([...laterNames(input, count, task).entries()], openPart);
    return { ...combine(input, [first, ...others], task), close };
  } catch (error) {
    await close();
    throw error;
  }
}
