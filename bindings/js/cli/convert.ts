import { stat } from 'node:fs/promises';
import { byteSize, type DType, DTYPES, factsOf, isFloat } from '../core/dtypes.js';
import { elementCount } from '../core/sizes.js';
import { scope } from '../entries/node.js';
import { decode } from '../io/decode.js';
import { replaceFile, toPath } from '../io/filesystem.node.js';
import { type Container, type OutgoingTensor, type StoredTensor } from '../io/formats/container.js';
import { openContainer } from '../io/formats/detect.js';
import { encode, formatOfPath } from '../io/formats/encode.js';
import { safetensorsHolds } from '../io/formats/safetensors.js';
import { select } from '../io/selection.js';
import { Task } from '../io/task.js';
import { printable, quote } from '../io/text.js';
import type { FileFormat } from '../io/types.js';
import type { Tensor } from '../tensor/tensor.js';
import { storageBytes, toStringBytes } from '../tensor/transfer.js';
import { countTrue, rowMajorBlocks } from './blocks.js';
import { formatSize, plural, UsageError, warn, withProgressBar } from './terminal.js';

export const FLOAT_DTYPES = DTYPES.filter(isFloat);

/** How many values overflowed in each tensor where any did. */
type Overflows = Map<string, number>;

/** A type that we lack can still be copied from one safetensors file to another. */
function canWrite({ dtype, typeName }: StoredTensor, from: FileFormat, to: FileFormat): boolean {
  return to === 'safetensors'
    ? safetensorsHolds(typeName) && (dtype !== null || from === to)
    : dtype !== null;
}

function countOverflow(before: Tensor, after: Tensor): number {
  return scope(() => {
    const finite = countTrue(after.isFinite());
    return finite === after.size ? 0 : countTrue(before.isFinite()) - finite;
  });
}

async function outgoing(
  stored: StoredTensor,
  floatDType: DType | undefined,
  overflows: Overflows,
  task: Task,
): Promise<OutgoingTensor> {
  const { name, shape, typeName, input, offset, numBytes } = stored;
  const from = stored.dtype;
  if (from === 'string') {
    const [tensor] = await decode([select(stored, task)], task);
    const strings = toStringBytes(task.op, tensor);
    tensor.dispose();
    return { name, shape, typeName: from, strings };
  }
  const to = from && isFloat(from) ? (floatDType ?? from) : from;
  if (!to || (to === from && from !== 'bool' && !stored.fortran && !stored.bigEndian)) {
    return { name, shape, typeName, numBytes, chunks: () => input.chunks(offset, offset + numBytes, task) };
  }
  return {
    name,
    shape,
    typeName: to,
    numBytes: elementCount(shape) * byteSize(to),
    async *chunks() {
      for await (const block of rowMajorBlocks(select(stored, task), task)) {
        const converted = block.to(to);
        try {
          const overflowed = to === from ? 0 : countOverflow(block, converted);
          if (overflowed > 0) overflows.set(name, (overflows.get(name) ?? 0) + overflowed);
          yield storageBytes(task.op, converted);
        } finally {
          converted.dispose();
        }
      }
    },
  };
}

async function isSameFile(a: string, b: string): Promise<boolean> {
  const [first, second] = await Promise.all(
    [a, b].map((path) => stat(toPath(path), { bigint: true }).catch(() => undefined)),
  );
  return first !== undefined && first.dev === second?.dev && first.ino === second.ino;
}

/** What the output will lack. */
function listLosses(container: Container, leftOut: readonly StoredTensor[], format: FileFormat): string[] {
  const losses = leftOut.map(
    ({ name, typeName }) => `${quote(name)} is ${printable(typeName)}, which cannot be written to ${format}`,
  );
  if (container.trailingBytes)
    losses.push(`${container.trailingBytes} bytes follow the array, perhaps more arrays`);
  return losses;
}

export async function convert(
  source: string,
  target: string,
  dtypeName: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  const format = formatOfPath(target);
  if (!format) throw new UsageError(`OUT must end in .safetensors, .npy or .npz, got ${quote(target)}`);
  const dtype = FLOAT_DTYPES.find((name) => name === dtypeName);
  if (dtypeName !== undefined && !dtype) {
    throw new UsageError(`--dtype must be one of ${FLOAT_DTYPES.join(', ')}, got ${quote(dtypeName)}`);
  }

  const reading = new Task('convert', { signal });
  const container = await openContainer(source, reading);
  try {
    const all = [...container.tensors.values()];
    const writable = (stored: StoredTensor): boolean => canWrite(stored, container.format, format);
    const kept = all.filter(writable);
    const losses = listLosses(
      container,
      all.filter((stored) => !writable(stored)),
      format,
    );
    if (losses.length > 0 && kept.length === 0) throw reading.error('DTYPE', losses[0]!);
    if (losses.length > 0 && (await isSameFile(source, target))) {
      throw reading.error('ARGUMENT', `${losses[0]}; write to another file, so that nothing is lost`);
    }

    // The output's order is not the input's, and a server without Range would be read anew at each step back.
    if (container.format !== 'npz') {
      for (const { input } of kept) if (input.source.seekCost === Infinity) await input.spool(reading);
    }

    const overflows: Overflows = new Map();
    const tensors: OutgoingTensor[] = [];
    for (const stored of kept) tensors.push(await outgoing(stored, dtype, overflows, reading));
    const keepsMetadata = format === 'safetensors';
    await withProgressBar(async (onProgress) => {
      const writing = new Task('convert', { signal, onProgress });
      const chunks = await encode(format, tensors, keepsMetadata ? container.metadata : {}, writing);
      // Windows cannot replace a file that is open, and the target may be the source.
      async function* thenClose(): AsyncGenerator<Uint8Array> {
        yield* chunks;
        await container.close();
      }
      await replaceFile(target, thenClose(), writing);
    });

    for (const loss of losses) warn(`left out: ${loss}`);
    if (!keepsMetadata && Object.keys(container.metadata).length > 0)
      warn(`left out: the metadata, which ${format} cannot hold`);
    const became = dtype && factsOf(dtype).hasInfinity ? 'infinite' : 'NaN';
    for (const [name, count] of overflows)
      warn(`${plural(count, 'value')} of ${quote(name)} overflowed ${dtype} and became ${became}`);
    process.stdout.write(
      `Wrote ${plural(kept.length, 'tensor')} to ${printable(target)} (${formatSize((await stat(toPath(target))).size)})\n`,
    );
  } finally {
    await container.close();
  }
}
