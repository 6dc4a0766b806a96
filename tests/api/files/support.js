import * as ht from 'halftensor';
import { readFixture } from '../../support/fixtures.js';

export const fixture = (name) => readFixture(`files/${name}`);
export const utf8 = (text) => new TextEncoder().encode(text);
export const toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
export const blobBytes = async (blob) => new Uint8Array(await blob.arrayBuffer());

/** What NumPy, safetensors and TensorFlow find in each fixture. */
export const expected = JSON.parse(new TextDecoder().decode(await fixture('expected.json')));
export const fixtureNames = (pattern) => Object.keys(expected).filter((name) => pattern.test(name));

/** A tensor in the form of expected.json. */
export function describeTensor(tensor) {
  const { dtype, format } = tensor;
  const shape = [...tensor.shape];
  if (format) return { format, shape, hex: toHex(tensor.toBytes()) };
  if (dtype !== 'string') return { dtype, shape, hex: toHex(tensor.toBytes()) };
  return { dtype, shape, strings: [tensor.toArray()].flat(Infinity) };
}

export function describeAndDispose(tensor) {
  const description = describeTensor(tensor);
  tensor.dispose();
  return description;
}

/** Python's order of strings. */
const byCodePoint = ([a], [b]) => (toHex(utf8(a)) < toHex(utf8(b)) ? -1 : 1);

/** `[type, value]`, where a number is its bytes. */
function describeProperty({ type, value }) {
  const [, sign, kind, bits] = /^(u?)(int|float)(\d+)/.exec(type) ?? [];
  if (!kind) return [type, type === 'array[]' ? value.map(describeProperty) : value];
  const name = kind === 'float' ? 'Float' : `${bits === '64' ? 'Big' : ''}${sign ? 'Uint' : 'Int'}`;
  const hexOf = (number) => toHex(new Uint8Array(globalThis[`${name}${bits}Array`].of(number).buffer));
  return [type, type.endsWith('[]') ? Array.from(value, hexOf) : hexOf(value)];
}

export const describeProperties = (properties) =>
  Array.from(properties, ([key, property]) => [key, ...describeProperty(property)]);

function describeContents({ metadata = {}, properties }, tensors) {
  return {
    metadata: Object.fromEntries(Object.entries(metadata).sort(byCodePoint)),
    tensors: tensors.sort(byCodePoint),
    ...(properties?.size && { properties: describeProperties(properties) }),
  };
}

/** What `load` gave, in the form of expected.json. It is disposed. */
export function describeLoaded(loaded) {
  const tensors = [...loaded].map(([name, tensor]) => [name, describeTensor(tensor)]);
  const skipped = [...loaded.skipped.keys()].map((name) => [name, { unsupported: true }]);
  loaded.dispose();
  return describeContents(loaded, [...tensors, ...skipped]);
}

function unsupported(error) {
  if (error.code !== 'DTYPE') throw error;
  return { unsupported: true };
}

/** A file in the form of expected.json, read last tensor first through `open`. */
export async function describeFile(source) {
  const file = await ht.open(source);
  const tensors = [];
  for (const name of [...file.entries.keys()].reverse()) {
    tensors.push([name, await file.read(name).then(describeAndDispose, unsupported)]);
  }
  await file.close();
  return describeContents(file, tensors);
}

export function describeProto(bytes) {
  try {
    return describeContents({}, [['arr_0', describeAndDispose(ht.fromTensorProto(bytes))]]);
  } catch (error) {
    return describeContents({}, [['arr_0', unsupported(error)]]);
  }
}

/** What `action` throws or rejects with. It must fail, and leave the heap's accounts as they were. */
export async function failureOf(action) {
  const before = ht.memory();
  try {
    await action();
  } catch (error) {
    const after = ht.memory();
    expect([after.totalBytes, after.totalCount]).toEqual([before.totalBytes, before.totalCount]);
    return error;
  }
  throw new Error('expected a failure');
}

export async function expectError(action, code, message = /./) {
  const error = await failureOf(action);
  if (!(error instanceof ht.TensorError)) throw error;
  expect(`${error.code} ${error.message}`).toMatch(new RegExp(`^${code} `));
  expect(error.message).toMatch(message);
}

export function join(...parts) {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
  return whole;
}

/** A safetensors file with any header, true or not. */
export function safetensorsOf(header, data = []) {
  const text = utf8(typeof header === 'string' ? header : JSON.stringify(header));
  return join(uint64(text.length), text, data);
}

/** An npy file with any header, true or not. */
export function npyOf(descr, shape, data = [], fortran = 'False') {
  const text = utf8(`{'descr': '${descr}', 'fortran_order': ${fortran}, 'shape': (${shape}), }\n`);
  return join([0x93], utf8('NUMPY'), [1, 0, text.length & 255, text.length >> 8], text, data);
}

export const uint32 = (value) => new Uint8Array(Uint32Array.of(value).buffer);
export const uint64 = (value) => new Uint8Array(BigUint64Array.of(BigInt(value)).buffer);
export const ggufText = (text) => join(uint64(utf8(text).length), utf8(text));

/**
 * A GGUF file with any header, true or not. A pair is `[key, type code, ...bytes]`, and a tensor is
 * `[name, type code, shape, offset]`.
 */
export function ggufOf({
  version = 3,
  pairs = [],
  tensors = [],
  counts = [tensors.length, pairs.length],
  data = [],
}) {
  const header = join(
    ...[utf8('GGUF'), uint32(version), ...counts.map(uint64)],
    ...pairs.flatMap(([key, code, ...value]) => [ggufText(key), uint32(code), ...value]),
    ...tensors.flatMap(([name, code, shape, offset = 0]) => [
      ...[ggufText(name), uint32(shape.length), ...[...shape].reverse().map(uint64)],
      ...[uint32(code), uint64(offset)],
    ]),
  );
  return join(header, new Uint8Array(-header.length & 31), data);
}

/** Refused as `FORMAT`, with no tensor allocated on the way. */
export async function expectRefused(source, message) {
  const { peakBytes, physicalBytes } = ht.memory();
  await expectError(() => ht.load(source), 'FORMAT', message);
  expect(ht.memory()).toMatchObject({ peakBytes, physicalBytes });
}

/** A response of unknown length whose body arrives `step` bytes at a time. */
export function trickle(bytes, step) {
  let at = 0;
  const pull = (controller) =>
    at < bytes.length ? controller.enqueue(bytes.slice(at, (at += step))) : controller.close();
  return new Response(new ReadableStream({ pull }));
}
