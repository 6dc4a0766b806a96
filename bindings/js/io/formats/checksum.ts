/** The CRC-32 of some bytes, going on from `before`, which is that of the bytes before them. */
type Checksum = (bytes: Uint8Array, before?: number) => number;

let loading: Promise<Checksum> | undefined;

/** The library builds its tables as it loads, which a program with no npz files need not wait for. */
export function loadChecksum(): Promise<Checksum> {
  return (loading ??= import('crc-32').then(
    ({ default: CRC32 }) =>
      (bytes, before) =>
        CRC32.buf(bytes, before) >>> 0,
  ));
}
