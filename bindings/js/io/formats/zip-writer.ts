// A ZIP archive. Without compression it has the bytes that Python's zipfile gives for numpy.savez.
import { collect, concatenate } from '../bytes/chunks.js';
import type { Patch } from '../bytes/outflow.js';
import type { Task } from '../task.js';
import { loadChecksum } from './checksum.js';
import type { Encoded } from './container.js';
import { deflated } from './deflate.js';

const SIGNATURES = {
  member: 0x04034b50,
  listing: 0x02014b50,
  end: 0x06054b50,
  zip64End: 0x06064b50,
  zip64Locator: 0x07064b50,
};
const [STORED, DEFLATED] = [0, 8];
const ZIP64_VERSION = 45;
const MADE_ON_UNIX = 3 << 8;
const OWNER_MAY_READ_AND_WRITE = 0o600 << 16;
const UTF8_NAME = 1 << 11;
/** 1 January 1980, so that the same tensors give the same bytes. */
const DOS_DATE = 0x21;
/** Some readers take the 32-bit fields as signed. */
const LARGEST_PLAIN = 2 ** 31 - 1;
/** In a field, these say that the value is in a ZIP64 record. */
const [ESCAPE_16, ESCAPE_32] = [0xffff, 0xffffffff];
/** A member up to this size waits for its checksum, which is quicker than going back to write it. */
const GATHERED_BYTES = 2 ** 20;

export interface NewMember extends Encoded {
  /** UTF-8. */
  readonly name: Uint8Array;
}

/** Little-endian integers of one width. */
function integers(width: number, values: readonly number[]): Uint8Array {
  const bytes = new Uint8Array(width * values.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = values[Math.floor(at / width)]! / 256 ** (at % width);
  return bytes;
}

const u16 = (...values: number[]): Uint8Array => integers(2, values);
const u32 = (...values: number[]): Uint8Array => integers(4, values);
const u64 = (...values: number[]): Uint8Array => integers(8, values);

function zip64Field(values: readonly number[]): Uint8Array {
  return concatenate(values.length > 0 ? [u16(1, 8 * values.length), u64(...values)] : []);
}

/** A member as it lies in the archive. */
interface Placed {
  readonly member: NewMember;
  readonly method: number;
  offset: number;
  crc: number;
  packedSize: number;
}

/** What a member's header and its listing share, from the version that is needed to the length of `extra`. */
function description(
  { member: { name, size }, method, crc, packedSize }: Placed,
  escapesSizes: boolean,
  extra: Uint8Array,
): Uint8Array[] {
  const flags = name.some((byte) => byte > 0x7f) ? UTF8_NAME : 0;
  const time = 0;
  return [
    u16(ZIP64_VERSION, flags, method, time, DOS_DATE),
    escapesSizes ? u32(crc, ESCAPE_32, ESCAPE_32) : u32(crc, packedSize, size),
    u16(name.length, extra.length),
  ];
}

function headerOf(place: Placed): Uint8Array<ArrayBuffer> {
  const extra = zip64Field([place.member.size, place.packedSize]);
  return concatenate([u32(SIGNATURES.member), ...description(place, true, extra), place.member.name, extra]);
}

function listingOf(place: Placed): Uint8Array {
  const { member, offset, packedSize } = place;
  const [isLarge, isFar] = [Math.max(member.size, packedSize) > LARGEST_PLAIN, offset > LARGEST_PLAIN];
  const extra = zip64Field([...(isLarge ? [member.size, packedSize] : []), ...(isFar ? [offset] : [])]);
  const [commentLength, disk, textFlag] = [0, 0, 0];
  return concatenate([
    u32(SIGNATURES.listing),
    u16(MADE_ON_UNIX | ZIP64_VERSION),
    ...description(place, isLarge, extra),
    u16(commentLength, disk, textFlag),
    u32(OWNER_MAY_READ_AND_WRITE, isFar ? ESCAPE_32 : offset),
    member.name,
    extra,
  ]);
}

/** What follows a directory of `count` listings, which takes `size` bytes from `offset` on. */
function endOf(count: number, size: number, offset: number): Uint8Array {
  const [disk, diskCount, commentLength, zip64EndBytes] = [0, 1, 0, 44];
  const zip64 = [
    u32(SIGNATURES.zip64End),
    u64(zip64EndBytes),
    u16(ZIP64_VERSION, ZIP64_VERSION),
    u32(disk, disk),
    u64(count, count, size, offset),
    u32(SIGNATURES.zip64Locator, disk),
    u64(offset + size),
    u32(diskCount),
  ];
  const shortCount = Math.min(count, ESCAPE_16);
  return concatenate([
    ...(count > ESCAPE_16 || offset > LARGEST_PLAIN ? zip64 : []),
    u32(SIGNATURES.end),
    u16(disk, disk, shortCount, shortCount),
    u32(size, Math.min(offset, ESCAPE_32)),
    u16(commentLength),
  ]);
}

/** Sets the offsets, and gives the sizes of the members and of their directory. */
function layOut(placed: readonly Placed[]): [dataBytes: number, directoryBytes: number] {
  let [dataBytes, directoryBytes] = [0, 0];
  for (const place of placed) {
    place.offset = dataBytes;
    dataBytes += headerOf(place).length + place.packedSize;
    directoryBytes += listingOf(place).length;
  }
  return [dataBytes, directoryBytes];
}

/**
 * Each header has its member's sizes and checksum, which readers that go only forwards need. The sizes that this gives
 * are those without compression.
 */
export function encodeZip(
  members: readonly NewMember[],
  compress: boolean,
  task: Task,
): Encoded & { readonly directoryBytes: number } {
  const placed = members.map((member) => ({
    member,
    method: compress ? DEFLATED : STORED,
    offset: 0,
    crc: 0,
    packedSize: member.size,
  }));
  const [dataBytes, directoryBytes] = layOut(placed);
  const patches: Patch[] = [];

  async function* dataOf(place: Placed): AsyncGenerator<Uint8Array> {
    const checksum = await loadChecksum();
    async function* checked(): AsyncGenerator<Uint8Array> {
      for await (const chunk of place.member.chunks) {
        place.crc = checksum(chunk, place.crc);
        yield chunk;
      }
    }
    place.packedSize = 0;
    for await (const chunk of compress ? deflated(checked(), task) : checked()) {
      place.packedSize += chunk.length;
      yield chunk;
    }
  }

  async function* chunks(): AsyncGenerator<Uint8Array> {
    const patched: Placed[] = [];
    for (const place of placed) {
      if (place.member.size <= GATHERED_BYTES) {
        const data = await collect(dataOf(place));
        yield* [headerOf(place), data];
      } else {
        yield headerOf(place);
        yield* dataOf(place);
        patched.push(place);
      }
    }
    const [offset, size] = compress ? layOut(placed) : [dataBytes, directoryBytes];
    for (const place of patched) patches.push({ position: place.offset, bytes: headerOf(place) });
    for (const place of placed) yield listingOf(place);
    yield endOf(members.length, size, offset);
  }
  const size = dataBytes + directoryBytes + endOf(members.length, directoryBytes, dataBytes).length;
  return { size, directoryBytes, chunks: chunks(), patches };
}
