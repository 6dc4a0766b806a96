import * as ht from 'halftensor';
import {
  blobBytes,
  expectError,
  expectRefused,
  failureOf,
  fixture,
  join,
  npyOf,
  safetensorsOf,
  trickle,
  uint32,
  uint64,
  utf8,
} from './support.js';

await ht.init();

describe('the wrong file is named', () => {
  test.each([
    ['\n<!DOCTYPE html>\n<html><body>Sign in</body></html>', /HTML page/],
    ['<html><head><title>404 Not Found</title></head></html>', /HTML page/],
    ['<?xml version="1.0"?><Error><Code>AccessDenied</Code></Error>', /XML page/],
    ['version https://git-lfs.github.com/spec/v1\noid sha256:53aa\nsize 90868376\n', /Git LFS pointer/],
    ['tjgg\x03\0\0\0\x02\0\0\0\0\0\0\0', /GGML file/],
    ['{"error":"Invalid username or password."}', /not a shard index.*Invalid username/],
    ['Entry not found', /not a safetensors, GGUF, npy or npz file.*Entry not found/],
    ['', /is empty/],
  ])('%j', (text, message) => expectRefused(utf8(text), message));

  test.each([
    ['wrong/checkpoint.pt', /PyTorch checkpoint, a pickle/],
    ['wrong/legacy.pt', /PyTorch checkpoint, a pickle/],
    ['wrong/plain.pkl', /pickle/],
    ['wrong/model.keras', /ZIP archive with no NumPy arrays.*config.json/],
    ['proto/content-float32.pb', /fromTensorProto/],
  ])('%s', async (name, message) => expectRefused(await fixture(name), message));

  test('an HTTP 404', () => expectError(() => ht.load(new Response('', { status: 404 })), 'IO', /HTTP 404/));

  test('a ZIP directory that ends inside its last record', async () => {
    const bytes = await fixture('npz/names.npz');
    const view = new DataView(bytes.buffer, bytes.byteOffset);
    const sizeField = bytes.length - 10;
    const start = view.getUint32(sizeField + 4, true);
    const last = bytes.findLastIndex((_, at) => at < sizeField && view.getUint32(at, true) === 0x02014b50);
    // With no name, extra field or comment, nothing else notices that the record's offset is missing.
    bytes.fill(0, last + 28, last + 34);
    view.setUint32(sizeField, last - start + 44, true);
    await expectRefused(bytes, /directory is cut short/);
  });

  test('a ZIP directory beyond the limit, without reading it', async () => {
    const end = new DataView(new ArrayBuffer(22));
    end.setUint32(0, 0x06054b50, true);
    end.setUint16(10, 1, true);
    end.setUint32(12, 101e6, true);
    const megabyte = new Blob([new Uint8Array(1e6)]);
    await expectRefused(
      new Blob(['PK\x03\x04', ...Array(101).fill(megabyte), end]),
      /limit of 100000000 bytes/,
    );
  });

  test('a shard index with no folder', async () => {
    const index = await fixture('sharded/model.safetensors.index.json');
    await expectError(() => ht.load(index), 'ARGUMENT', /shard index; pass its path or URL/);
  });

  test.each(['safetensors/shapes.safetensors', 'npy/fortran.npy', 'npz/names.npz'])(
    '%s, cut short anywhere',
    async (name) => {
      const bytes = await fixture(name);
      for (let length = 8; length < bytes.length; length += 3) {
        await expectError(() => ht.load(bytes.subarray(0, length)), 'FORMAT', /truncated/);
        await expectError(() => ht.load(trickle(bytes.subarray(0, length), 64)), 'FORMAT', /truncated/);
      }
    },
  );

  test('control characters in a name do not reach a message', async () => {
    const file = safetensorsOf({ '\x1b[2J\x9b\u202e': { dtype: 'C64', shape: [0], data_offsets: [0, 0] } });
    expect((await failureOf(() => ht.load(file))).message).toContain('"\\u001b[2J\\u009b\\u202e"');
  });
});

describe('a header that lies', () => {
  const entry = (shape, ...offsets) => ({ dtype: 'U8', shape, data_offsets: offsets });
  const twice = (...entries) =>
    safetensorsOf(`{${entries.map((one) => `"a":${JSON.stringify(one)}`)}}`, [1, 2]);

  test.each([
    ['3 GB of safetensors data', safetensorsOf({ a: entry([3e9], 0, 3e9) }, [1]), /truncated/],
    ['3 GB of npy data', npyOf('<f4', '750000000,', [1]), /truncated/],
    ['a header of 90 MB', join(uint64(90_000_000n), utf8('{"a"')), /truncated/],
    ['a header of 200 MB', join(uint64(200_000_000n), utf8('{"a"')), /limit is 100000000/],
    ['a header of 2^63 bytes', join(uint64(2n ** 63n), utf8('{"a"')), /limit of 100000000/],
    ['an npy header of 4 GB', join([0x93], utf8('NUMPY'), [2, 0, 255, 255, 255, 255]), /limit is 1048576/],
    ['an npy version of the future', join([0x93], utf8('NUMPY'), [4, 0, 0, 0, 0, 0]), /version 4.0/],
    [
      'a count that wraps 2^32',
      safetensorsOf({ a: entry([2 ** 32 + 1], 0, 1) }, [1]),
      /4294967297 bytes, but has 1/,
    ],
    ['a count that wraps 2^64', npyOf('|u1', '4294967296, 4294967296'), /overflows/],
    ['a negative size', npyOf('|u1', '-1,', [1]), /no valid/],
    ['a fractional size', safetensorsOf({ a: entry([0.5, 2], 0, 1) }, [1]), /no valid shape/],
    ['reversed offsets', safetensorsOf({ a: entry([1], 1, 0) }, [1]), /data_offsets/],
    [
      'tensors that overlap',
      safetensorsOf({ a: entry([2], 0, 2), b: entry([2], 1, 3) }, [1, 2, 3]),
      /"b" overlaps/,
    ],
    ['a name that is used twice', twice(entry([1], 0, 1), entry([1], 1, 2)), /used twice/],
    ['NUL within the JSON', safetensorsOf('{\0}'), /not JSON/],
    ['an unfinished string in an npy header', npyOf('|u1', "1,), 'a': ('"), /no valid/],
    ['a header that is not JSON', safetensorsOf('{"a":'), /not JSON/],
    ['code in an npy header', npyOf('|u1', '__import__("os"),'), /no valid/],
    ['a billion empty strings', npyOf('|S0', '1000000000,'), /limit is 5000000/],
    ['text beyond Unicode', npyOf('<U1', '', [0, 0, 0x11, 0]), /not Unicode/],
  ])('%s', async (_, bytes, message) => {
    await expectRefused(bytes, message);
    await expectRefused(trickle(bytes, 50), message);
  });

  test('a name that is used twice, first for the last bytes', () =>
    expectRefused(twice(entry([1], 1, 2), entry([1], 0, 1)), /used twice/));

  // A parser that scans again from each character takes a quarter of an hour over one of these.
  test.each([
    ['digits', '', '9'],
    ['escaped quotes', "'", "\\'"],
    ['escaped double quotes', '"', '\\"'],
    ['spaces', '1,', ' '],
    ['brackets', '', '('],
  ])('an npy header that ends in a million %s', (_, opening, unit) => {
    const text = utf8(`{'shape': (${opening}${unit.repeat(1e6 / unit.length)}`);
    return expectRefused(join([0x93], utf8('NUMPY'), [2, 0], uint32(text.length), text), /no valid/);
  });

  test.each(['../x', 'a/../../x', '/x', '..\\x', 'C:x', 'https://', '//', '.. /x', 'a\0b'])(
    'the shard %j',
    (shard) =>
      expectRefused(utf8(JSON.stringify({ weight_map: { a: shard } })), /not a path inside its folder/),
  );
});

describe('an archive that lies', () => {
  /** Changes the central directory's record of one member. */
  async function patched(name, member, change) {
    const bytes = await fixture(name);
    const view = new DataView(bytes.buffer);
    const records = [...bytes.keys()].filter(
      (at) => at + 4 <= bytes.length && view.getUint32(at, true) === 0x02014b50,
    );
    change(new DataView(bytes.buffer, records[member]));
    return bytes;
  }

  test.each([
    ['more than deflate can give', 0, (record) => record.setUint32(24, 4e9, true), /zip bomb/],
    ['more than its array', 1, (record) => record.setUint32(24, 20_000, true), /after its array.*zip bomb/],
    ['less than its array', 1, (record) => record.setUint32(24, 500, true), /truncated/],
    ['members that share their data', 1, (record) => record.setUint32(42, 0, true), /overlaps.*zip bomb/],
    ['another method', 0, (record) => record.setUint16(10, 14, true), /method 14/],
    ['encryption', 0, (record) => record.setUint16(8, 1, true), /encrypted/],
  ])('%s', async (_, member, change, message) =>
    expectRefused(await patched('npz/deflated.npz', member, change), message),
  );

  test.each(['npz/stored.npz', 'npz/deflated.npz'])('a wrong checksum in %s', async (name) => {
    const bytes = await patched(name, 1, (record) => record.setUint32(16, 1234, true));
    await expectError(() => ht.load(bytes), 'FORMAT', /"counts.npy".*checksum/);
  });

  test('a flipped bit at the end of a long member', async () => {
    const tensor = ht.zeros([700_000]);
    const bytes = await blobBytes(await ht.toBlob(tensor, { format: 'npz' }));
    tensor.dispose();
    bytes[2_799_000] ^= 1;
    await expectError(() => ht.load(bytes), 'FORMAT', /checksum/);
  });
});
