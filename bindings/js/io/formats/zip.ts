import type { RandomAccessSource, ZipEntry as DirectoryRecord } from '@gmaclennan/zip-reader';
import { TensorError } from '../../core/errors.js';
import { collect, concatenate } from '../bytes/chunks.js';
import type { Input } from '../bytes/input.js';
import type { ByteSource } from '../bytes/source.js';
import type { Task } from '../task.js';
import { quote, reasonOf } from '../text.js';
import { MAX_HEADER_BYTES } from './container.js';
import { inflate } from './inflate.js';

const LOCAL_HEADER_BYTES = 30;
const LOCAL_SIGNATURE = 0x04034b50;
const DAMAGED = 'is a truncated or damaged ZIP archive';
const STORED = 0;
const DEFLATED = 8;
const MAX_DEFLATE_RATIO = 1032;
/** A read that ends within a member's first bytes needs no more than the start of its deflate data. */
const PEEK = { plainBytes: 2 ** 10, packedBytes: 2 ** 12 };

/** A file in an archive, as the central directory describes it. */
export interface ZipEntry {
  /** As a path: each backslash has become a slash. */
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

/** Reads from the end of an archive, where its directory is. What it has read it keeps, to save requests. */
function endOf(archive: Input, task: Task): RandomAccessSource {
  const size = archive.size!;
  let kept: Uint8Array<ArrayBuffer> = new Uint8Array(0);
  return {
    size,
    async read(offset, length) {
      if (offset + length > size)
        throw archive.invalid(task, `${DAMAGED}: its directory lies outside the file`);
      if (size - offset > MAX_HEADER_BYTES) {
        throw archive.invalid(task, `has a ZIP directory beyond the limit of ${MAX_HEADER_BYTES} bytes`);
      }
      if (offset < size - kept.length) {
        kept = concatenate([await collect(archive.chunks(offset, size - kept.length, task)), kept]);
      }
      return kept.subarray(kept.length - (size - offset)).subarray(0, length);
    },
  };
}

/** Lists an archive's files in the order of their data. `archive` must have a size and random access. */
export async function readDirectory(archive: Input, task: Task): Promise<ZipEntry[]> {
  const { ZipReader } = await import('@gmaclennan/zip-reader');
  const files: DirectoryRecord[] = [];
  let problem = 'its end is missing or wrong';
  try {
    // Names never become paths, and `locate` finds every overlap.
    const options = { skipFilenameValidation: true, skipUniqueEntryCheck: true };
    const directory = await ZipReader.from(endOf(archive, task), options);
    problem = 'its directory is cut short or garbled';
    for await (const entry of directory) if (!entry.isDirectory) files.push(entry);
  } catch (error) {
    task.throwIfAborted();
    if (error instanceof TensorError) throw error;
    throw archive.invalid(task, `${DAMAGED}: ${problem} (${reasonOf(error)})`, error);
  }
  return files
    .sort((a, b) => a.fileHeaderOffset - b.fileHeaderOffset)
    .map((file, index) => ({
      name: file.name,
      size: file.uncompressedSize,
      packedSize: file.compressedSize,
      method: file.compressionMethod,
      encrypted: file.isEncrypted,
      crc32: file.crc32,
      offset: file.fileHeaderOffset,
      limit: files[index + 1]?.fileHeaderOffset ?? archive.size!,
    }));
}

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

/** A member's plain bytes, and its name exactly as it was written. */
export interface ZipMember extends ByteSource {
  readonly name: string;
}

/** The CRC is checked once the bytes have all been read in order, in any number of reads. */
export async function openMember(archive: Input, entry: ZipEntry, opening: Task): Promise<ZipMember> {
  const { default: CRC32 } = await import('crc-32');
  const { name, start: dataStart } = await locate(archive, entry, opening);
  const label = `${quote(name)} in ${archive.label}`;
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
    name,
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
