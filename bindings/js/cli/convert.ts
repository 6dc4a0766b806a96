import { stat } from 'node:fs/promises';
import { DTYPES, isFloat } from '../core/dtypes.js';
import { MOST_OPEN_SOURCES } from '../io/bytes/pool.js';
import { toPath } from '../io/disk/common.node.js';
import { replaceFile } from '../io/disk/replace.node.js';
import type { OutgoingTensor } from '../io/formats/container.js';
import { openContainer } from '../io/formats/detect.js';
import { encode, EXTENSIONS, formatOfPath } from '../io/formats/encode.js';
import { QUANTIZE_FORMATS } from '../tensor/blocks.js';
import { Task } from '../io/task.js';
import { isRemote, plural, printable, quote, quoteLocation } from '../io/text.js';
import { describeTextLosses, describeUnwritable, listOmissions, type ValueLosses } from './losses.js';
import { outgoing } from './outgoing.js';
import { planConversion, type Wishes } from './plan.js';
import { formatSize, UsageError, warn, withProgressBar } from './terminal.js';

export const FLOAT_DTYPES = DTYPES.filter(isFloat);

interface Flags {
  readonly dtype?: string;
  readonly quantize?: string;
}

function choose<T extends string>(
  flag: string,
  given: string | undefined,
  choices: readonly T[],
): T | undefined {
  const choice = choices.find((name) => name === given);
  if (given === undefined || choice) return choice;
  throw new UsageError(`--${flag} must be one of ${choices.join(', ')}, got ${quote(given)}`);
}

function readWishes(target: string, flags: Flags): Wishes {
  if (isRemote(target)) throw new UsageError(`OUT must be a path, got ${quoteLocation(target)}`);
  const format = formatOfPath(target);
  if (!format) throw new UsageError(`OUT must end in ${EXTENSIONS}, got ${quote(target)}`);
  // llama.cpp and the names of files spell formats in capitals.
  const quantize = choose('quantize', flags.quantize?.toLowerCase(), QUANTIZE_FORMATS);
  if (quantize && format !== 'gguf') {
    throw new UsageError(`${format} cannot hold ${quantize}, so with --quantize OUT must end in .gguf`);
  }
  return { format, quantize, dtype: choose('dtype', flags.dtype, FLOAT_DTYPES) };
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
  flags: Flags,
  signal: AbortSignal,
): Promise<void> {
  const wishes = readWishes(target, flags);
  const { format } = wishes;
  const reading = new Task('convert', { signal });
  const container = await openContainer(source, reading);
  try {
    const all = [...container.tensors.values()];
    const { steps, annotations, remarks } = planConversion(container, wishes);
    const kept = steps.map(({ stored }) => stored);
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
    for (const step of steps) {
      tensors.push(await outgoing(step, losses, reading));
      textLosses.push(...(await describeTextLosses(step.stored, reading)));
    }
    await withProgressBar(async (onProgress) => {
      const writing = new Task('convert', { signal, onProgress });
      const { chunks, patches } = encode(format, tensors, annotations, writing);
      // Windows cannot replace a file that is open, and the target may be the source.
      async function* thenClose(): AsyncGenerator<Uint8Array> {
        yield* chunks;
        await container.close();
      }
      await replaceFile(target, { chunks: thenClose(), patches }, writing);
    });

    for (const { text, isUnread } of container.flaws) warn(isUnread ? `left out: ${text}` : text);
    for (const omission of omissions) warn(`left out: ${omission}`);
    for (const text of [...losses.flatMap((loss) => loss.describe()), ...textLosses, ...remarks]) warn(text);
    process.stdout.write(
      `Wrote ${plural(kept.length, 'tensor')} to ${printable(target)} (${formatSize((await stat(toPath(target))).size)})\n`,
    );
  } finally {
    await container.close();
  }
}
