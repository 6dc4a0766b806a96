// A ZIP archive of stored members, with the bytes that Python's zipfile gives for numpy.savez.
import { collect, concatenate } from '../bytes/chunks.js';
import type { Patch } from '../bytes/outflow.js';
import { loadChecksum } from './checksum.js';
import type { Encoded } from './container.js';

const SIGNATURES = {
  member: 0x04034b50,
  listing: 0x02014b50,
  end: 0x06054b50,
  zip64End: 0x06064b50,
  zip64Locator: 0x07064b50,
};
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

/** What a member's header and its listing share, from the version that is needed to the length of `extra`. */
function description(name: Uint8Array, crc: number, size: number, extra: Uint8Array): Uint8Array[] {
  const flags = name.some((byte) => byte > 0x7f) ? UTF8_NAME : 0;
  const [method, time] = [0, 0];
  return [
    u16(ZIP64_VERSION, flags, method, time, DOS_DATE),
    u32(crc, size, size),
    u16(name.length, extra.length),
  ];
}

function headerOf({ name, size }: NewMember, crc: number): Uint8Array<ArrayBuffer> {
  const extra = zip64Field([size, size]);
  return concatenate([u32(SIGNATURES.member), ...description(name, crc, ESCAPE_32, extra), name, extra]);
}

function listingOf({ name, size }: NewMember, crc: number, offset: number): Uint8Array {
  const [isLarge, isFar] = [size > LARGEST_PLAIN, offset > LARGEST_PLAIN];
  const extra = zip64Field([...(isLarge ? [size, size] : []), ...(isFar ? [offset] : [])]);
  const [commentLength, disk, textFlag] = [0, 0, 0];
  return concatenate([
    u32(SIGNATURES.listing),
    u16(MADE_ON_UNIX | ZIP64_VERSION),
    ...description(name, crc, isLarge ? ESCAPE_32 : size, extra),
    u16(commentLength, disk, textFlag),
    u32(OWNER_MAY_READ_AND_WRITE, isFar ? ESCAPE_32 : offset),
    name,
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

/** Each header has its member's size and checksum, which readers that go only forwards need. */
export function encodeZip(members: readonly NewMember[]): Encoded & { readonly directoryBytes: number } {
  let [dataBytes, directoryBytes] = [0, 0];
  const placed = members.map((member) => {
    const offset = dataBytes;
    dataBytes += headerOf(member, 0).length + member.size;
    directoryBytes += listingOf(member, 0, offset).length;
    return { member, offset, crc: 0 };
  });
  const end = endOf(members.length, directoryBytes, dataBytes);
  const patches: Patch[] = [];

  async function* chunks(): AsyncGenerator<Uint8Array> {
    const checksum = await loadChecksum();
    for (const place of placed) {
      const { member, offset } = place;
      if (member.size <= GATHERED_BYTES) {
        const data = await collect(member.chunks);
        place.crc = checksum(data);
        yield* [headerOf(member, place.crc), data];
        continue;
      }
      yield headerOf(member, 0);
      for await (const chunk of member.chunks) {
        place.crc = checksum(chunk, place.crc);
        yield chunk;
      }
      patches.push({ position: offset, bytes: headerOf(member, place.crc) });
    }
    for (const { member, crc, offset } of placed) yield listingOf(member, crc, offset);
    yield end;
  }
  return { size: dataBytes + directoryBytes + end.length, directoryBytes, chunks: chunks(), patches };
}
