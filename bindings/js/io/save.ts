import { isOptions, refuse, tagOf } from '../core/checks.js';
import { byteSize } from '../core/dtypes.js';
import { isTensor, type Tensor } from '../tensor/tensor.js';
import { readElements, retain, storageBytes, toStringBytes } from '../tensor/transfer.js';
import type { Chunks } from './bytes/source.js';
import { filesystem } from './filesystem.js';
import { DEFAULT_NAME, type OutgoingTensor } from './formats/container.js';
import { checkFormat, encode, formatOfPath } from './formats/encode.js';
import { Task } from './task.js';
import { quote } from './text.js';
import type { FileFormat, NamedTensors, SaveOptions } from './types.js';

const WRITE_BYTES = 2 ** 22;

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

function outgoing(name: string, tensor: Tensor, op: string): OutgoingTensor {
  const { dtype, shape, size } = tensor;
  if (dtype === 'string') return { name, shape, typeName: dtype, strings: toStringBytes(op, tensor) };
  const itemSize = byteSize(dtype);
  function* chunks(): Generator<Uint8Array> {
    for (let start = 0; start < size; start += WRITE_BYTES / itemSize) {
      const count = Math.min(WRITE_BYTES / itemSize, size - start);
      yield tensor.isContiguous
        ? storageBytes(op, tensor).subarray(start * itemSize, (start + count) * itemSize)
        : readElements(op, tensor, start, count, dtype);
    }
  }
  return { name, shape, typeName: dtype, numBytes: size * itemSize, chunks };
}

/** Hands a file's bytes to `consume`, and holds the tensors' storage until that is done. */
async function write<T>(
  tensors: NamedTensors,
  format: FileFormat,
  options: SaveOptions | undefined,
  task: Task,
  consume: (chunks: Chunks) => Promise<T>,
): Promise<T> {
  const metadata = checkMetadata(options?.metadata, task);
  const held: Tensor[] = [];
  try {
    const items = entriesOf(tensors, task).map(([key, tensor]) => {
      const name = checkText("a tensor's name", key, task);
      held.push(retain(`${task.op}: ${quote(name)}`, tensor as Tensor));
      return outgoing(name, held.at(-1)!, task.op);
    });
    return await consume(await encode(format, items, metadata, task));
  } finally {
    for (const tensor of held) tensor.dispose();
  }
}

/**
 * Writes tensors to a file, in Node. The extension picks the format unless `format` does. The file is
 * written beside the target and then renamed, so a failure leaves the old one whole. The tensors may
 * be disposed as soon as the call returns.
 */
export async function save(path: string | URL, tensors: NamedTensors, options?: SaveOptions): Promise<void> {
  const task = Task.begin('save', options, ['format', 'metadata']);
  const location: unknown = tagOf(path) === 'URL' ? (path as URL).href : path;
  if (typeof location !== 'string' || location === '' || /^(https?|blob|data):/i.test(location)) {
    refuse(task.op, 'the target', 'a path or a file: URL', location);
  }
  const format = options?.format === undefined ? formatOfPath(location) : checkFormat(options.format, task);
  if (!format) {
    throw task.error(
      'ARGUMENT',
      `${quote(location)} must end in .safetensors, .npy or .npz, or come with { format }`,
    );
  }
  await write(tensors, format, options, task, (chunks) => filesystem.replaceFile(location, chunks, task));
}

/** The bytes that `save` writes, as a `Blob`, in any runtime. The format is safetensors by default. */
export async function toBlob(tensors: NamedTensors, options?: SaveOptions): Promise<Blob> {
  const task = Task.begin('toBlob', options, ['format', 'metadata']);
  const format = options?.format === undefined ? 'safetensors' : checkFormat(options.format, task);
  return write(tensors, format, options, task, async (chunks) => {
    const parts = [];
    // Browsers refuse to make a Blob from a view of shared memory.
    for await (const chunk of chunks) parts.push(new Blob([new Uint8Array(chunk)]));
    return new Blob(parts, { type: 'application/octet-stream' });
  });
}
