import { elementCount } from '../../core/sizes.js';
import { wholeItems } from '../bytes/chunks.js';
import { CHUNK_BYTES, type Chunks } from '../bytes/source.js';
import type { Task } from '../task.js';
import { quote } from '../text.js';
import type { StoredTensor } from './container.js';

const MAX_CODE_POINT = 0x10ffff;
/** Each string costs hundreds of bytes in the JavaScript heap, so few are held there at once. */
const BATCH_STRINGS = 2 ** 12;

/**
 * Decodes `count` fixed-width strings to UTF-8, or to their own bytes if that is what they hold.
 * Each batch is overwritten by the next.
 */
export async function* decodeStrings(
  stored: StoredTensor,
  chunks: Chunks,
  count: number,
  task: Task,
): AsyncGenerator<Uint8Array[], void> {
  if (count === 0 || stored.numBytes === 0) return yield new Array<Uint8Array>(count).fill(new Uint8Array(0));
  const itemSize = stored.numBytes / elementCount(stored.shape);
  const batchSize = Math.min(count, BATCH_STRINGS, Math.ceil(CHUNK_BYTES / itemSize));
  // No code point is longer in UTF-8 than in UTF-32.
  const slots = new Uint8Array(batchSize * itemSize);
  const encoder = new TextEncoder();
  const strings: Uint8Array[] = [];
  for await (const chunk of wholeItems(chunks, itemSize)) {
    const points = new DataView(chunk.buffer, chunk.byteOffset);
    for (let start = 0; start < chunk.length; start += itemSize) {
      // NumPy pads every string with zeros to the width of the longest.
      let end = start + itemSize;
      while (end > start && chunk[end - 1] === 0) end--;
      const slot = slots.subarray(strings.length * itemSize);
      let length = end - start;
      if (stored.utf32) {
        let text = '';
        for (let at = start; at < end; at += 4) {
          const point = points.getUint32(at, !stored.bigEndian);
          if (point > MAX_CODE_POINT)
            throw stored.input.invalid(task, `has text that is not Unicode in ${quote(stored.name)}`);
          text += String.fromCodePoint(point);
        }
        length = encoder.encodeInto(text, slot).written;
      } else slot.set(chunk.subarray(start, end));
      if (strings.push(slot.subarray(0, length)) === batchSize) yield strings.splice(0);
    }
  }
  yield strings;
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
