import { refuseSurplus } from '../core/arity.js';
import { isOptions, refuse, tagOf } from '../core/checks.js';
import { isTensor, nativeOf, type Tensor } from '../tensor/tensor.js';
import { toStringBytes } from '../tensor/transfer.js';
import { gatherBlob, type Outflow } from './bytes/outflow.js';
import { CHUNK_BYTES } from './bytes/source.js';
import { filesystem } from './filesystem.js';
import { DEFAULT_NAME, type OutgoingTensor } from './formats/container.js';
import { checkFormat, encode, formatOfPath } from './formats/encode.js';
import { Snapshot } from './snapshot.js';
import { Task } from './task.js';
import { isRemote, quote, quoteLocation } from './text.js';
import type { FileFormat, NamedTensors, SaveOptions } from './types.js';

/** Files hold UTF-8, which has no form for half of a surrogate pair. */
function checkText(what: string, text: unknown, task: Task): string {
  if (typeof text === 'string' && !/\p{Cs}/u.test(text)) return text;
  return refuse(task.op, what, 'a well-formed string', text);
}

function checkMetadata(metadata: unknown, task: Task): Record<string, string> {
  if (metadata === undefined) return {};
  if (!isOptions(metadata)) refuse(task.op, 'metadata', 'a plain object of strings', metadata);
  return Object.fromEntries(
    Object.entries(metadata).map(([key, value]) => [
      checkText('a metadata key', key, task),
      checkText(`the metadata ${quote(key)}`, value, task),
    ]),
  );
}

function entriesOf(tensors: NamedTensors, task: Task): [unknown, unknown][] {
  if (isTensor(tensors)) return [[DEFAULT_NAME, tensors]];
  if (tagOf(tensors) === 'Map') return [...(tensors as Map<unknown, unknown>)];
  if (tagOf(tensors) === 'Object') return Object.entries(tensors);
  return refuse(task.op, 'tensors', 'a Map, a plain object or one tensor', tensors);
}

/** Hands a file's bytes to `consume`, in this turn, and holds the tensors' values until that is done. */
async function write<T>(
  tensors: NamedTensors,
  format: FileFormat,
  options: SaveOptions | undefined,
  task: Task,
  consume: (file: Outflow) => Promise<T>,
): Promise<T> {
  const metadata = checkMetadata(options?.metadata, task);
  const snapshots: Snapshot[] = [];
  // The chunks of a file are borrowed one at a time, so its tensors can share a buffer.
  let buffer: Uint8Array | undefined;
  const outgoing = (name: string, tensor: Tensor): OutgoingTensor => {
    nativeOf(`${task.op}: ${quote(name)}`, tensor, 'the value');
    const { dtype, shape } = tensor;
    if (dtype === 'string') return { name, shape, typeName: dtype, strings: toStringBytes(task.op, tensor) };
    const snapshot = new Snapshot(task.op, tensor);
    snapshots.push(snapshot);
    const chunks = () => snapshot.chunks((buffer ??= new Uint8Array(CHUNK_BYTES)));
    return { name, shape, typeName: dtype, numBytes: snapshot.numBytes, chunks };
  };
  try {
    const items = entriesOf(tensors, task).map(([key, tensor]) =>
      outgoing(checkText("a tensor's name", key, task), tensor as Tensor),
    );
    return await consume(encode(format, items, metadata, task));
  } finally {
    for (const snapshot of snapshots) snapshot.drop();
  }
}

/**
 * Writes tensors to a file, in Node. The extension picks the format unless `format` does. The file is
 * written beside the target and then renamed, so a failure leaves the old one whole. It holds the values
 * at the call: the tensors may be changed or disposed as soon as that returns. Of two saves to one file,
 * the later wins.
 */
export async function save(path: string | URL, tensors: NamedTensors, options?: SaveOptions): Promise<void> {
  refuseSurplus('save', arguments, 3);
  const task = Task.begin('save', options, ['format', 'metadata']);
  const location: unknown = tagOf(path) === 'URL' ? (path as URL).href : path;
  const needs = 'a path or a file: URL';
  if (typeof location !== 'string' || location === '') refuse(task.op, 'the target', needs, location);
  if (isRemote(location)) {
    throw task.error('ARGUMENT', `the target must be ${needs}, got ${quoteLocation(location)}`);
  }
  const format = options?.format === undefined ? formatOfPath(location) : checkFormat(options.format, task);
  if (!format) {
    throw task.error(
      'ARGUMENT',
      `${quote(location)} must end in .safetensors, .npy or .npz, or come with { format }`,
    );
  }
  await write(tensors, format, options, task, (file) => filesystem.replaceFile(location, file, task));
}

/** The bytes that `save` writes, as a `Blob`, in any runtime. The format is safetensors by default. */
export async function toBlob(tensors: NamedTensors, options?: SaveOptions): Promise<Blob> {
  refuseSurplus('toBlob', arguments, 2);
  const task = Task.begin('toBlob', options, ['format', 'metadata']);
  const format = options?.format === undefined ? 'safetensors' : checkFormat(options.format, task);
  return write(tensors, format, options, task, gatherBlob);
}
