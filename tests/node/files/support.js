import { mkdtempSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { deflateRawSync } from 'node:zlib';
import CRC32 from 'crc-32';
import { expected, safetensorsOf } from '../../api/files/support.js';

export const fixturePath = (name) =>
  join(fileURLToPath(new URL('../../fixtures/files/', import.meta.url)), name);

/** Gives a function that makes empty folders, all of which go when the test file ends. */
export function scratchFolders() {
  const root = mkdtempSync(join(tmpdir(), 'halftensor-test-'));
  afterAll(() => rmSync(root, { recursive: true }));
  return () => mkdtempSync(join(root, 'case-'));
}

/** A ZIP archive of one deflated member. */
export function deflatedZip(name, plain) {
  const packed = deflateRawSync(plain);
  const record = (length, fields) => {
    const bytes = Buffer.alloc(length);
    for (const [at, width, value] of fields) bytes.writeUIntLE(value, at, width);
    return bytes;
  };
  const common = (at) => [
    [at, 2, 8],
    [at + 6, 4, CRC32.buf(plain) >>> 0],
    [at + 10, 4, packed.length],
    [at + 14, 4, plain.length],
    [at + 18, 2, name.length],
  ];
  const member = Buffer.concat([record(30, [[0, 4, 0x04034b50], ...common(8)]), Buffer.from(name), packed]);
  const directory = Buffer.concat([record(46, [[0, 4, 0x02014b50], ...common(10)]), Buffer.from(name)]);
  const end = record(22, [
    [0, 4, 0x06054b50],
    [8, 2, 1],
    [10, 2, 1],
    [12, 4, directory.length],
    [16, 4, member.length],
  ]);
  return Buffer.concat([member, directory, end]);
}

/** Writes a sparse safetensors file: `table`, float32 zeros of `[rows, 1024]` that end in 1.5, then `tail`, [7]. */
export async function writeSparseTable(path, rows) {
  const end = rows * 4096;
  const header = safetensorsOf({
    table: { dtype: 'F32', shape: [rows, 1024], data_offsets: [0, end] },
    tail: { dtype: 'F32', shape: [1], data_offsets: [end, end + 4] },
  });
  const file = await open(path, 'w');
  await file.write(header);
  await file.write(new Uint8Array(Float32Array.of(1.5, 7).buffer), 0, 8, header.length + end - 4);
  await file.close();
}

/** What Python found in the fixtures that one of `writeSamples`' files was made from. */
export const contentsOf = ({ source, only }) =>
  only
    ? { metadata: {}, tensors: [['arr_0', new Map(expected[source].tensors).get(only)]] }
    : expected[source];
