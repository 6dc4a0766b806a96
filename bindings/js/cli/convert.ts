import { stat } from 'node:fs/promises';
import { byteSize, type DType, DTYPES, isFloat } from '../core/dtypes.js';
import { elementCount } from '../core/sizes.js';
import { MOST_OPEN_SOURCES } from '../io/bytes/pool.js';
import { decode } from '../io/decode.js';
import { toPath } from '../io/disk/common.node.js';
import { replaceFile } from '../io/disk/replace.node.js';
import { type OutgoingTensor, type StoredTensor } from '../io/formats/container.js';
import { openContainer } from '../io/formats/detect.js';
import { encode, formatOfPath } from '../io/formats/encode.js';
import { safetensorsHolds } from '../io/formats/safetensors.js';
import { select } from '../io/selection.js';
import { Task } from '../io/task.js';
import { isRemote, plural, printable, quote, quoteLocation } from '../io/text.js';
import type { FileFormat } from '../io/types.js';
import { storageBytes, toStringBytes } from '../tensor/transfer.js';
import { rowMajorBlocks } from './blocks.js';
import { describeTextLosses, describeUnwritable, listOmissions, ValueLosses } from './losses.js';
import { formatSize, UsageError, warn, withProgressBar } from './terminal.js';

export const FLOAT_DTYPES = DTYPES.filter(isFloat);

/** A type that we lack can still be copied from one safetensors file to another. */
function canWrite({ dtype, typeName }: StoredTensor, from: FileFormat, to: FileFormat): boolean {
  return to === 'safetensors'
    ? safetensorsHolds(typeName) && (dtype !== null || from === to)
    : dtype !== null;
}

async function outgoing(
  stored: StoredTensor,
  floatDType: DType | undefined,
  losses: ValueLosses[],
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
  const lost = new ValueLosses(name, to);
  losses.push(lost);
  return {
    name,
    shape,
    typeName: to,
    numBytes: elementCount(shape) * byteSize(to),
    async *chunks() {
      for await (const block of rowMajorBlocks(select(stored, task), task)) {
        const converted = block.to(to);
        try {
          if (to !== from) lost.add(block, converted);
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

export async function convert(
  source: string,
  target: string,
  dtypeName: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  if (isRemote(target)) throw new UsageError(`OUT must be a path, got ${quoteLocation(target)}`);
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
    const kept = all.filter((stored) => canWrite(stored, container.format, format));
    if (all.length > 0 && kept.length === 0)
      throw reading.error('DTYPE', describeUnwritable(all[0]!, format));
    const omissions = listOmissions(container, kept, format);
    const lost = omissions[0] ?? container.flaws.find(({ isUnread }) => isUnread)?.text;
    if (lost && (await isSameFile(source, target))) {
      throw reading.error('ARGUMENT', `${lost}; write to another file, so that nothing is lost`);
    }

    // The output's order is not the input's, and a server without Range would be read anew at each step back.
    if (container.format !== 'npz') {
      const inputs = [...new Set(kept.map(({ input }) => input))].filter(
        ({ source }) => source.seekCost === Infinity,
      );
      for (const input of inputs.slice(0, MOST_OPEN_SOURCES)) await input.spool(reading);
    }

    const losses: ValueLosses[] = [];
    const tensors: OutgoingTensor[] = [];
    const textLosses: string[] = [];
    for (const stored of kept) {
      tensors.push(await outgoing(stored, dtype, losses, reading));
      textLosses.push(...(await describeTextLosses(stored, reading)));
    }
    await withProgressBar(async (onProgress) => {
      const writing = new Task('convert', { signal, onProgress });
      const { chunks, patches } = encode(
        format,
        tensors,
        format === 'safetensors' ? container.metadata : {},
        writing,
      );
      // Windows cannot replace a file that is open, and the target may be the source.
      async function* thenClose(): AsyncGenerator<Uint8Array> {
        yield* chunks;
        await container.close();
      }
      await replaceFile(target, { chunks: thenClose(), patches }, writing);
    });

    for (const { text, isUnread } of container.flaws) warn(isUnread ? `left out: ${text}` : text);
    for (const omission of omissions) warn(`left out: ${omission}`);
    for (const text of [...losses.flatMap((loss) => loss.describe()), ...textLosses]) warn(text);
    process.stdout.write(
      `Wrote ${plural(kept.length, 'tensor')} to ${printable(target)} (${formatSize((await stat(toPath(target))).size)})\n`,
    );
  } finally {
    await container.close();
  }
}
