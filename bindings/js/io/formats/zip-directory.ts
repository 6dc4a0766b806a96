import type {
  MacArchiveFactory,
  RandomAccessSource,
  ZipEntry as DirectoryRecord,
} from '@gmaclennan/zip-reader';
import { TensorError } from '../../core/errors.js';
import { collect, concatenate } from '../bytes/chunks.js';
import type { Input } from '../bytes/input.js';
import type { Task } from '../task.js';
import { reasonOf } from '../text.js';
import { MAX_HEADER_BYTES } from './container.js';

const DAMAGED = 'is a truncated or damaged ZIP archive';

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

/**
 * Python gives an archive of exactly 65,535 members no ZIP64 record, though that count is the sign of one.
 * The reader lets this pass only through its hook for Apple's archives, which have the same fault.
 */
const atFaceValue: MacArchiveFactory = (_, end) => {
  const lacksZip64 = end.isMacArchive;
  if (lacksZip64 && end.centralDirectoryOffset + end.centralDirectorySize !== end.footerOffset) {
    throw new Error('its ZIP64 record is missing');
  }
  const nothing = (): Promise<void> => Promise.resolve();
  return {
    ...end,
    isMacArchive: false,
    isMaybeMacArchive: false,
    locateCentralDirectory: nothing,
    processEntry: nothing,
    validateLocalFileHeader() {},
  };
};

/** Lists an archive's files in the order of their data. `archive` must have a size and random access. */
export async function readDirectory(archive: Input, task: Task): Promise<ZipEntry[]> {
  const { ZipReader } = await import('@gmaclennan/zip-reader');
  const files: DirectoryRecord[] = [];
  let problem = 'its end is missing or wrong';
  try {
    // Names never become paths, and opening the members finds every overlap.
    const options = {
      skipFilenameValidation: true,
      skipUniqueEntryCheck: true,
      macArchiveFactory: atFaceValue,
    };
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
