import { refuseSurplus } from '../core/arity.js';
import { checkBoolean, refuse, tagOf } from '../core/checks.js';
import { isQuantized, type QuantizedTensor } from '../tensor/quantized.js';
import { isTensor, nativeOf, type Tensor } from '../tensor/tensor.js';
import { toStringBytes } from '../tensor/transfer.js';
import { beginTask } from './begin.js';
import { checkAnnotations, checkText } from './annotations.js';
import { gatherBlob, type Outflow } from './bytes/outflow.js';
import { CHUNK_BYTES } from './bytes/source.js';
import { filesystem } from './filesystem.js';
import { DEFAULT_NAME, type OutgoingTensor } from './formats/container.js';
import { checkFormat, encode, EXTENSIONS, formatOfPath } from './formats/encode.js';
import { BlockSnapshot, Snapshot } from './snapshot.js';
import type { Task } from './task.js';
import { isRemote, quote, quoteLocation } from './text.js';
import type { FileFormat, NamedTensors, SaveOptions } from './types.js';

const OPTIONS = ['format', 'metadata', 'properties', 'compress'];

function entriesOf(tensors: NamedTensors<Tensor | QuantizedTensor>, task: Task): [unknown, unknown][] {
  if (isTensor(tensors) || isQuantized(tensors)) return [[DEFAULT_NAME, tensors]];
  if (tagOf(tensors) === 'Map') return [...(tensors as Map<unknown, unknown>)];
  if (tagOf(tensors) === 'Object') return Object.entries(tensors);
  return refuse(task.op, 'tensors', 'a Map, a plain object or one tensor', tensors);
}

/** Hands a file's bytes to `consume`, in this turn, and holds the tensors' values until that is done. */
async function write<T>(
  tensors: NamedTensors<Tensor | QuantizedTensor>,
  format: FileFormat,
  options: SaveOptions | undefined,
  task: Task,
  consume: (file: Outflow) => Promise<T>,
): Promise<T> {
  const annotations = checkAnnotations(options, task);
  const compress = checkBoolean(task.op, 'compress', options?.compress ?? false);
  if (compress && format !== 'npz')
    throw task.error('ARGUMENT', `${format} cannot be compressed; only npz can`);
  const snapshots: (Snapshot | BlockSnapshot)[] = [];
  // The chunks of a file are borrowed one at a time, so its tensors can share a buffer.
  let buffer: Uint8Array | undefined;
  const outgoing = (name: string, tensor: Tensor | QuantizedTensor): OutgoingTensor => {
    const op = `${task.op}: ${quote(name)}`;
    const held = (typeName: string, snapshot: Snapshot | BlockSnapshot): OutgoingTensor => {
      snapshots.push(snapshot);
      const chunks = () => snapshot.chunks((buffer ??= new Uint8Array(CHUNK_BYTES)));
      return { name, shape: tensor.shape, typeName, numBytes: snapshot.numBytes, chunks };
    };
    if (isQuantized(tensor)) return held(tensor.format, new BlockSnapshot(op, tensor));
    nativeOf(op, tensor, 'the value');
    const { dtype, shape } = tensor;
    if (dtype === 'string') return { name, shape, typeName: dtype, strings: toStringBytes(task.op, tensor) };
    return held(dtype, new Snapshot(task.op, tensor));
  };
  try {
    const items = entriesOf(tensors, task).map(([key, tensor]) =>
      outgoing(checkText("a tensor's name", key, task), tensor as Tensor | QuantizedTensor),
    );
    return await consume(encode(format, items, annotations, task, compress));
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
export async function save(
  path: string | URL,
  tensors: NamedTensors<Tensor | QuantizedTensor>,
  options?: SaveOptions,
): Promise<void> {
  refuseSurplus('save', arguments, 3);
  const task = beginTask('save', options, OPTIONS);
  const location: unknown = tagOf(path) === 'URL' ? (path as URL).href : path;
  const needs = 'a path or a file: URL';
  if (typeof location !== 'string' || location === '') refuse(task.op, 'the target', needs, location);
  if (isRemote(location)) {
    throw task.error('ARGUMENT', `the target must be ${needs}, got ${quoteLocation(location)}`);
  }
  const format = options?.format === undefined ? formatOfPath(location) : checkFormat(options.format, task);
  if (!format) {
    throw task.error('ARGUMENT', `${quote(location)} must end in ${EXTENSIONS}, or come with { format }`);
  }
  await write(tensors, format, options, task, (file) => filesystem.replaceFile(location, file, task));
}

/** The bytes that `save` writes, as a `Blob`, in any runtime. The format is safetensors by default. */
export async function toBlob(
  tensors: NamedTensors<Tensor | QuantizedTensor>,
  options?: SaveOptions,
): Promise<Blob> {
  refuseSurplus('toBlob', arguments, 2);
  const task = beginTask('toBlob', options, OPTIONS);
  const format = options?.format === undefined ? 'safetensors' : checkFormat(options.format, task);
  return write(tensors, format, options, task, gatherBlob);
}
