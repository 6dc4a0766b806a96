// Opens one GGUF file.
import { elementCount } from '../../core/sizes.js';
import { canSwapBlocks } from '../block-order.js';
import type { Input } from '../bytes/input.js';
import type { FileProperty } from '../properties.js';
import type { Task } from '../task.js';
import { listNames, quote } from '../text.js';
import { type Container, type Flaw, flawOf, isShape, type StoredTensor } from './container.js';
import { type DirectoryEntry, type GgufHeader, readGgufHeader } from './gguf-header.js';
import { wellFormed } from './gguf-text.js';
import { ALIGNMENT_KEY, DEFAULT_ALIGNMENT, tensorTypeOf } from './gguf-types.js';
import { alignUp, checkLayout } from './layout.js';

/** The value of a property that is one integer, of any width. */
export function integerOf(property: FileProperty | undefined): number | undefined {
  return property && /int\d+$/.test(property.type) ? Number(property.value) : undefined;
}

/** The first of a repeated key counts, as it did in ggml while that took such files. */
function gatherProperties({ pairs }: GgufHeader, flaws: Flaw[], input: Input): Map<string, FileProperty> {
  const properties = new Map<string, FileProperty>();
  const repeated = new Set<string>();
  let isUnread = false;
  for (const [key, property] of pairs) {
    const first = properties.get(key);
    if (first) {
      repeated.add(key);
      isUnread ||= first.value !== property.value;
    } else properties.set(key, property);
  }
  if (repeated.size > 0) {
    const text = `repeats some keys, and the first of each counts: ${listNames([...repeated])}`;
    flaws.push(flawOf(input, text, { isUnread }));
  }
  return properties;
}

function stringsOf(properties: ReadonlyMap<string, FileProperty>): Record<string, string> {
  return Object.fromEntries(
    [...properties].flatMap(([key, { type, value }]) =>
      type === 'string' ? [[key, wellFormed(value)]] : [],
    ),
  );
}

/** The tensors in the order of their data. */
function placeTensors(header: GgufHeader, alignment: number, input: Input, task: Task): StoredTensor[] {
  const { bigEndian } = header;
  const dataStart = alignUp(header.numBytes, alignment);
  const place = (entry: DirectoryEntry, next: DirectoryEntry | undefined): StoredTensor => {
    const { name, shape, code } = entry;
    const invalid = (text: string): Error =>
      input.invalid(task, `has a bad header: tensor ${quote(name)} ${text}`);
    const offset = dataStart + entry.offset;
    if (!isShape(shape)) throw invalid('has no valid shape');
    if (entry.offset % alignment !== 0) throw invalid(`does not start at a multiple of ${alignment}`);
    const common = { name, shape, input, offset, bigEndian };

    const type = tensorTypeOf(code);
    if (!type) {
      // Its size is not known, so it is given all the room before the next.
      const end = next ? dataStart + next.offset : (input.size ?? 0);
      return {
        ...common,
        dtype: null,
        typeName: `unknown (type ${code})`,
        numBytes: Math.max(end - offset, 0),
      };
    }
    const { typeName, dtype, format, values, bytes } = type;
    if ((shape.at(-1) ?? 1) % values !== 0) {
      throw invalid(`is ${typeName} [${shape.join()}], whose rows are not whole blocks of ${values}`);
    }
    const numBytes = (elementCount(shape) / values) * bytes;
    return bigEndian && values > 1 && !(format && canSwapBlocks(format))
      ? { ...common, dtype: null, typeName: `big-endian ${typeName}`, numBytes }
      : { ...common, dtype, typeName, format, numBytes };
  };
  return [...header.directory]
    .sort((a, b) => a.offset - b.offset)
    .map((entry, index, sorted) => place(entry, sorted[index + 1]));
}

export async function readGgufFile(input: Input, task: Task): Promise<Required<Container>> {
  const header = await readGgufHeader(input, task);
  const flaws: Flaw[] = [];
  const properties = gatherProperties(header, flaws, input);
  const alignment = properties.has(ALIGNMENT_KEY)
    ? integerOf(properties.get(ALIGNMENT_KEY))
    : DEFAULT_ALIGNMENT;
  if (!alignment || alignment < 0) {
    throw input.invalid(task, `has a bad header: ${ALIGNMENT_KEY} is not a positive integer`);
  }
  const tensors = placeTensors(header, alignment, input, task);
  flaws.push(...(await checkLayout(tensors, header.numBytes, input, task, alignment)));
  return {
    format: 'gguf',
    label: input.label,
    metadata: stringsOf(properties),
    properties,
    tensors: new Map(tensors.map((tensor) => [tensor.name, tensor])),
    headerBytes: header.numBytes,
    flaws,
    close: () => input.close(),
  };
}
