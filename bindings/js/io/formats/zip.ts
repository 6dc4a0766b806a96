import { collect } from '../bytes/chunks.js';
import type { Input } from '../bytes/input.js';
import type { ByteSource } from '../bytes/source.js';
import type { Task } from '../task.js';
import { quote, reasonOf } from '../text.js';
import { MAX_HEADER_BYTES } from './container.js';
import { inflate } from './inflate.js';

const LOCAL_HEADER_BYTES = 30;
const LOCAL_SIGNATURE = 0x04034b50;
const STORED = 0;
const DEFLATED = 8;
const MAX_DEFLATE_RATIO = 1032;
/** A read that ends within a member's first bytes needs no more than the start of its deflate data. */
const PEEK = { plainBytes: 2 ** 10, packedBytes: 2 ** 12 };

/** A file in an archive, as the central directory describes it. */
export interface ZipEntry {
  readonly name: string;
  readonly size: number;
  readonly packedSize: number;
  readonly method: number;
  readonly encrypted: boolean;
  readonly crc32: number;
  readonly offset: number;
  /** Where the next member starts. */
  readonly limit: number;
}

/** Lists an archive's files in the order of their data. `archive` must have a size and random access. */
export async function readDirectory(archive: Input, task: Task): Promise<ZipEntry[]> {
  const { unzipRaw } = await import('unzipit');
  const size = archive.size!;
  let readFailure: { error: unknown } | undefined;
  const read = async (offset: number, length: number): Promise<Uint8Array<ArrayBuffer>> => {
    if (offset < 0 || offset + length > size) throw new Error('its directory lies outside the file');
    if (length > MAX_HEADER_BYTES)
      throw new Error(`its directory is beyond the limit of ${MAX_HEADER_BYTES} bytes`);
    return collect(archive.chunks(offset, offset + length, task)).catch((error: unknown) => {
      readFailure = { error };
      throw error;
    });
  };
  const { entries } = await unzipRaw({ getLength: () => Promise.resolve(size), read }).catch(
    (error: unknown) => {
      if (readFailure) throw readFailure.error;
      throw archive.invalid(task, `is a truncated or damaged ZIP archive: ${reasonOf(error)}`, error);
    },
  );
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  return entries
    .filter((entry) => !entry.isDirectory)
    .map((entry) => {
      // unzipit neither checks a CRC nor reads part of a file, and has these two only in its raw record.
      const raw = entry['_rawEntry'] as { crc32: number; relativeOffsetOfLocalHeader: number };
      const { size, compressedSize: packedSize, compressionMethod: method, encrypted } = entry;
      // A field that runs past the end of the directory comes out as NaN, which would pass every later check.
      if (![size, packedSize, raw.relativeOffsetOfLocalHeader].every(Number.isSafeInteger)) {
        throw archive.invalid(task, 'is a truncated or damaged ZIP archive: its directory is cut short');
      }
      return {
        name: decoder.decode(entry.nameBytes),
        size,
        packedSize,
        method,
        encrypted,
        crc32: raw.crc32,
        offset: raw.relativeOffsetOfLocalHeader,
      };
    })
    .sort((a, b) => a.offset - b.offset)
    .map((entry, index, all) => ({ ...entry, limit: Math.min(all[index + 1]?.offset ?? size, size) }));
}

/** Where a member's data starts, which only its own header tells. */
async function locate(archive: Input, entry: ZipEntry, task: Task): Promise<number> {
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
  const header = new DataView((await collect(archive.chunks(entry.offset, headerEnd, task))).buffer);
  if (header.getUint32(0, true) !== LOCAL_SIGNATURE) throw invalid('is not where the directory places it');
  const start = headerEnd + header.getUint16(26, true) + header.getUint16(28, true);
  if (start + entry.packedSize > entry.limit) throw invalid(misplaced);
  return start;
}

/** A member's plain bytes. Its CRC is checked once they have all been read in order, in any number of reads. */
export async function openMember(archive: Input, entry: ZipEntry, opening: Task): Promise<ByteSource> {
  const { default: CRC32 } = await import('crc-32');
  const dataStart = await locate(archive, entry, opening);
  const label = `${quote(entry.name)} in ${archive.label}`;
  const deflated = entry.method === DEFLATED;
  let checked = 0;
  let crc = 0;

  async function* plainChunks(start: number, end: number, task: Task): AsyncGenerator<Uint8Array> {
    if (!deflated) return yield* archive.chunks(dataStart + start, dataStart + end, task);
    const isPeek = end <= PEEK.plainBytes;
    const packedSize = Math.min(entry.packedSize, isPeek ? PEEK.packedBytes : Infinity);
    const packed = archive.chunks(dataStart, dataStart + packedSize, task);
    // A peek's data stops short, and Node then drops the output of any piece that was still in its queue.
    yield* inflate(isPeek ? [await collect(packed)] : packed, (cause) =>
      task.error('FORMAT', `${label} is damaged: ${reasonOf(cause)}`, cause),
    );
  }

  return {
    label,
    size: entry.size,
    seekCost: deflated ? Infinity : archive.source.seekCost,
    async *chunks(start, wantedEnd, task) {
      const end = Math.min(wantedEnd, entry.size);
      let position = deflated ? 0 : start;
      for await (const plain of plainChunks(start, end, task)) {
        const chunk = plain.subarray(0, end - position);
        if (position <= checked && checked < position + chunk.length) {
          crc = CRC32.buf(chunk.subarray(checked - position), crc);
          checked = position + chunk.length;
        }
        if (checked === entry.size && crc >>> 0 !== entry.crc32) {
          throw task.error('FORMAT', `${label} is damaged: its checksum does not match`);
        }
        if (position + chunk.length > start) yield chunk.subarray(Math.max(start - position, 0));
        else await task.advance(0);
        position += chunk.length;
        if (position === end) return;
      }
    },
  };
}
