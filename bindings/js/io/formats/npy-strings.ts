import { wholeItems } from '../bytes/chunks.js';
import { CHUNK_BYTES, type Chunks } from '../bytes/source.js';
import type { Task } from '../task.js';
import { quote } from '../text.js';
import { elementCount, type StoredTensor } from './container.js';

const MAX_CODE_POINT = 0x10ffff;

/** NumPy pads every string with zeros to the width of the longest. */
function unpaddedLength(item: Uint8Array): number {
  let length = item.length;
  while (length > 0 && item[length - 1] === 0) length--;
  return length;
}

/** Decodes `count` fixed-width strings to UTF-8, or to their own bytes if that is what they hold. */
export async function decodeStrings(
  stored: StoredTensor,
  chunks: Chunks,
  count: number,
  task: Task,
): Promise<Uint8Array[]> {
  if (count === 0 || stored.numBytes === 0) return new Array<Uint8Array>(count).fill(new Uint8Array(0));
  const itemSize = stored.numBytes / elementCount(stored.shape);
  const encoder = new TextEncoder();
  const fromUtf32 = (item: Uint8Array): Uint8Array => {
    const points = new DataView(item.buffer, item.byteOffset);
    let text = '';
    for (let at = 0, length = unpaddedLength(item); at < length; at += 4) {
      const point = points.getUint32(at, !stored.bigEndian);
      if (point > MAX_CODE_POINT)
        throw stored.input.invalid(task, `has text that is not Unicode in ${quote(stored.name)}`);
      text += String.fromCodePoint(point);
    }
    return encoder.encode(text);
  };
  const strings = [];
  for await (const chunk of wholeItems(chunks, itemSize)) {
    for (let at = 0; at < chunk.length; at += itemSize) {
      const item = chunk.subarray(at, at + itemSize);
      strings.push(stored.utf32 ? fromUtf32(item) : item.slice(0, unpaddedLength(item)));
    }
  }
  return strings;
}

function asTexts(strings: readonly Uint8Array[]): string[] | undefined {
  const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
  try {
    return strings.map((bytes) => decoder.decode(bytes));
  } catch {
    return undefined;
  }
}

/** Encodes strings as NumPy's text type, or as its bytes type if any is not UTF-8. */
export function encodeStrings(
  name: string,
  strings: readonly Uint8Array[],
  task: Task,
): { descr: string; numBytes: number; chunks(): Chunks } {
  if (strings.some((bytes) => bytes.at(-1) === 0)) {
    throw task.error('ARGUMENT', `a string in ${quote(name)} ends with U+0000, which NumPy would drop`);
  }
  const texts = asTexts(strings);
  const unitsOf = (index: number): ArrayLike<number> =>
    texts ? Array.from(texts[index]!, (character) => character.codePointAt(0)!) : strings[index]!;
  const width = strings.reduce((widest, _, index) => Math.max(widest, unitsOf(index).length), 1);
  const Units = texts ? Uint32Array : Uint8Array;
  const itemSize = width * Units.BYTES_PER_ELEMENT;
  return {
    descr: `${texts ? '<U' : '|S'}${width}`,
    numBytes: strings.length * itemSize,
    *chunks() {
      const step = Math.ceil(CHUNK_BYTES / itemSize);
      for (let first = 0; first < strings.length; first += step) {
        const count = Math.min(step, strings.length - first);
        const units = new Units(count * width);
        for (let index = 0; index < count; index++) units.set(unitsOf(first + index), index * width);
        yield new Uint8Array(units.buffer);
      }
    },
  };
}
