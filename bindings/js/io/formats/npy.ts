import { elementCount } from '../../core/sizes.js';
import type { Input } from '../bytes/input.js';
import type { Task } from '../task.js';
import { plural, quote } from '../text.js';
import {
  type Container,
  DEFAULT_NAME,
  type Encoded,
  flawOf,
  type OutgoingTensor,
  type StoredTensor,
} from './container.js';
import { descrOf, encodeNpyHeader, readNpyHeader } from './npy-header.js';
import { encodeStrings } from './npy-strings.js';

/** Reads the header of an npy file or an npz member. */
export async function readArray(name: string, input: Input, task: Task): Promise<StoredTensor> {
  const { itemSize, ...header } = await readNpyHeader(input, task);
  const rest = Math.max((input.size ?? 0) - header.offset, 0);
  const numBytes = itemSize === null ? rest : itemSize && itemSize * elementCount(header.shape);
  if (!Number.isSafeInteger(header.offset + numBytes)) {
    throw input.invalid(task, `has the shape [${header.shape.join()}], whose size overflows`);
  }
  await input.require(header.offset + numBytes, task);
  return { ...header, name, input, numBytes };
}

export async function readNpy(input: Input, task: Task, byRows = false): Promise<Container> {
  const array = await readArray(DEFAULT_NAME, input, task);
  if (byRows && array.fortran && input.source.seekCost === Infinity) await input.spool(task);
  const surplus = input.size === null ? 0 : input.size - array.offset - array.numBytes;
  const trailing = `has ${plural(surplus, 'byte')} after its array, perhaps more arrays`;
  return {
    format: 'npy',
    label: input.label,
    metadata: {},
    tensors: new Map([[array.name, array]]),
    headerBytes: array.offset,
    flaws: surplus > 0 ? [flawOf(input, trailing, { isUnread: true })] : [],
    close: () => input.close(),
  };
}

export function encodeNpy(tensor: OutgoingTensor, task: Task): Encoded {
  const body =
    'strings' in tensor
      ? encodeStrings(tensor.name, tensor.strings, task)
      : { ...tensor, descr: descrOf(tensor.typeName) };
  if (!body.descr) {
    const problem = `${quote(tensor.name)} is ${tensor.typeName}, which NumPy could not read back`;
    throw task.error('DTYPE', `${problem}; use safetensors, or a wider dtype`);
  }
  const header = encodeNpyHeader(body.descr, tensor.shape);
  async function* chunks(): AsyncGenerator<Uint8Array> {
    yield header;
    yield* body.chunks();
  }
  return { size: header.length + body.numBytes, chunks: chunks() };
}
