import { collect } from '../bytes/chunks.js';
import type { Input } from '../bytes/input.js';
import type { ByteSource, Chunks } from '../bytes/source.js';
import { Turns } from '../concurrent.js';
import type { Task } from '../task.js';
import { quote, reasonOf } from '../text.js';
import { loadChecksum } from './checksum.js';
import { Inflater } from './inflate.js';
import type { ZipEntry } from './zip-directory.js';

const LOCAL_HEADER_BYTES = 30;
const LOCAL_SIGNATURE = 0x04034b50;
const STORED = 0;
const DEFLATED = 8;
const MAX_DEFLATE_RATIO = 1032;
/** A read that ends within a member's first bytes needs no more than the start of its deflate data. */
const PEEK = { plainBytes: 2 ** 10, packedBytes: 2 ** 12 };
/** Each may hold megabytes. This many members can be read in step, such as images and their labels. */
const MOST_BOOKMARKS = 8;

/** Reads a member's own header, which alone tells where its data starts. */
async function locate(archive: Input, entry: ZipEntry, task: Task): Promise<{ name: string; start: number }> {
  const invalid = (text: string): Error =>
    archive.invalid(task, `has a member, ${quote(entry.name)}, that ${text}`);
  if (entry.encrypted) throw invalid('is encrypted');
  if (entry.method !== STORED && entry.method !== DEFLATED) {
    throw invalid(`is compressed by method ${entry.method}; only stored and deflated members can be read`);
  }
  if (entry.size > entry.packedSize * MAX_DEFLATE_RATIO) {
    throw invalid(
      `promises ${entry.size} bytes from ${entry.packedSize}, more than deflate can give: a zip bomb`,
    );
  }
  const misplaced = 'overlaps another or ends outside the file: it is damaged, or a zip bomb';
  const headerEnd = entry.offset + LOCAL_HEADER_BYTES;
  if (headerEnd > entry.limit) throw invalid(misplaced);
  const read = (end: number) => collect(archive.chunks(entry.offset, Math.min(end, entry.limit), task));
  // One read nearly always, since UTF-8 takes at most three bytes for a unit of UTF-16.
  let bytes = await read(headerEnd + 3 * entry.name.length);
  const header = new DataView(bytes.buffer);
  if (header.getUint32(0, true) !== LOCAL_SIGNATURE) throw invalid('is not where the directory places it');
  const nameEnd = LOCAL_HEADER_BYTES + header.getUint16(26, true);
  const start = entry.offset + nameEnd + header.getUint16(28, true);
  if (start + entry.packedSize > entry.limit) throw invalid(misplaced);
  if (nameEnd > bytes.length) bytes = await read(entry.offset + nameEnd);
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  return { name: decoder.decode(bytes.subarray(LOCAL_HEADER_BYTES, nameEnd)), start };
}

/** Where reads of an archive's deflated members stopped, so that the next ones can go on from there. */
export class Bookmarks {
  /** The oldest comes first. */
  readonly #inflaters = new Map<ZipEntry, Inflater>();

  /** An inflater that has not passed `position`. */
  take(entry: ZipEntry, position: number, task: Task): Inflater {
    const kept = this.#inflaters.get(entry);
    this.#inflaters.delete(entry);
    if (kept && kept.position <= position) return kept;
    kept?.close();
    return new Inflater(task);
  }

  keep(entry: ZipEntry, inflater: Inflater): void {
    this.#inflaters.set(entry, inflater);
    this.trim(MOST_BOOKMARKS);
  }

  trim(count: number): void {
    for (const [entry, inflater] of this.#inflaters) {
      if (this.#inflaters.size <= count) return;
      this.#inflaters.delete(entry);
      inflater.close();
    }
  }
}

/** A member's plain bytes, and its name exactly as it was written. */
export interface ZipMember extends ByteSource {
  readonly name: string;
  readonly size: number;
}

/** The CRC is checked once the bytes have all been read in order, in any number of reads. */
export async function openMember(
  archive: Input,
  entry: ZipEntry,
  bookmarks: Bookmarks,
  opening: Task,
): Promise<ZipMember> {
  const checksum = await loadChecksum();
  const { name, start: dataStart } = await locate(archive, entry, opening);
  const label = `${quote(name)} in ${archive.label}`;
  const packed = (start: number, end: number, task: Task): Chunks =>
    archive.chunks(dataStart + start, dataStart + end, task);
  const damaged = (task: Task, reason: string, cause?: unknown): Error =>
    task.error('FORMAT', `${label} is damaged: ${reason}`, cause);
  const turns = new Turns();
  let checked = 0;
  let crc = 0;

  /** Passes on the part from `start` on of `plain`, which begins at `position`. */
  async function* checking(
    plain: Chunks,
    position: number,
    start: number,
    task: Task,
  ): AsyncGenerator<Uint8Array> {
    for await (const chunk of plain) {
      if (position <= checked && checked < position + chunk.length) {
        crc = checksum(chunk.subarray(checked - position), crc);
        checked = position + chunk.length;
      }
      if (checked === entry.size && crc !== entry.crc32) throw damaged(task, 'its checksum does not match');
      if (position + chunk.length > start) yield chunk.subarray(Math.max(start - position, 0));
      else await task.advance(0);
      position += chunk.length;
    }
  }

  async function* inflated(start: number, end: number, task: Task): AsyncGenerator<Uint8Array> {
    // Reads that were begun together then go on from each other too.
    const endTurn = await turns.take(task);
    let inflater: Inflater | undefined;
    try {
      const isPeek = end <= PEEK.plainBytes;
      inflater = isPeek ? new Inflater(task) : bookmarks.take(entry, start, task);
      // A peek's data stops short, and Node then drops the output of any piece that was still in its queue.
      const input = isPeek
        ? [await collect(packed(0, Math.min(entry.packedSize, PEEK.packedBytes), task))]
        : packed(inflater.packedPosition, entry.packedSize, task);
      const plain = inflater.read(input, end, (cause) => damaged(task, reasonOf(cause), cause));
      yield* checking(plain, inflater.position, start, task);
      if (isPeek || end === entry.size) return;
      bookmarks.keep(entry, inflater);
      inflater = undefined;
    } finally {
      inflater?.close();
      endTurn();
    }
  }

  const isDeflated = entry.method === DEFLATED;
  return {
    name,
    label,
    size: entry.size,
    seekCost: isDeflated ? Infinity : archive.source.seekCost,
    chunks(start, wantedEnd, task) {
      const end = Math.min(wantedEnd, entry.size);
      return isDeflated ? inflated(start, end, task) : checking(packed(start, end, task), start, start, task);
    },
  };
}
