import { stat } from 'node:fs/promises';
import { DTYPES, isFloat } from '../core/dtypes.js';
import { toPath } from '../io/disk/common.node.js';
import { replaceFile } from '../io/disk/replace.node.js';
import type { OutgoingTensor } from '../io/formats/container.js';
import { openContainer } from '../io/formats/detect.js';
import { encode, EXTENSIONS, formatOfPath } from '../io/formats/encode.js';
import { QUANTIZE_FORMATS } from '../tensor/blocks.js';
import { Task } from '../io/task.js';
import { isRemote, plural, printable, quote, quoteLocation } from '../io/text.js';
import { allowAnyOrder, findFile, matching, type NameFlags, picked } from './input.js';
import { describeTextLosses, describeUnwritable, listOmissions, type ValueLosses } from './losses.js';
import { outgoing } from './outgoing.js';
import { planConversion, type Wishes } from './plan.js';
import { formatSize, UsageError, warn, withProgressBar } from './terminal.js';

export const FLOAT_DTYPES = DTYPES.filter(isFloat);

/** As PyTorch, safetensors and llama.cpp spell them. */
const SHORT_NAMES = new Map(
  Object.entries({
    float16: ['f16', 'fp16', 'half'],
    bfloat16: ['bf16'],
    float32: ['f32', 'fp32', 'float'],
    float64: ['f64', 'fp64', 'double'],
    float8_e4m3fn: ['f8_e4m3', 'fp8_e4m3', 'fp8_e4m3fn', 'e4m3'],
    float8_e5m2: ['f8_e5m2', 'fp8_e5m2', 'e5m2'],
  }).flatMap(([dtype, names]) => names.map((name) => [name, dtype])),
);

interface Flags extends NameFlags {
  readonly dtype?: string;
  readonly quantize?: string;
  readonly keep?: readonly string[];
  readonly saturate?: boolean;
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
  const spelt = flags.dtype?.toLowerCase();
  const dtype = choose('dtype', spelt && (SHORT_NAMES.get(spelt) ?? spelt), FLOAT_DTYPES);
  if (flags.saturate && !dtype) throw new UsageError('--saturate needs --dtype');
  return { format, quantize, dtype };
}

async function isSameFile(a: string, b: string): Promise<boolean> {
  const [first, second] = await Promise.all(
    [a, b].map((path) => stat(toPath(path), { bigint: true }).catch(() => undefined)),
  );
  return first !== undefined && first.dev === second?.dev && first.ino === second.ino;
}

export async function convert(
  location: string,
  target: string,
  flags: Flags,
  signal: AbortSignal,
): Promise<void> {
  const wishes = readWishes(target, flags);
  const { format } = wishes;
  const reading = new Task('convert', { signal });
  const source = await findFile(location, reading);
  const whole = await openContainer(source, reading);
  try {
    const [container] = picked([whole], flags, reading);
    const spared = matching('keep', flags.keep ?? [], [...container.tensors.keys()]);
    const all = [...container.tensors.values()];
    const { steps, annotations, remarks } = planConversion(container, wishes, spared);
    const kept = steps.map(({ stored }) => stored);
    if (all.length > 0 && kept.length === 0)
      throw reading.error('DTYPE', describeUnwritable(all[0]!, format));
    const omissions = listOmissions(container, kept, format);
    const unpicked = whole.tensors.size - all.length;
    const lost =
      (unpicked > 0 ? `the flags leave out ${plural(unpicked, 'tensor')}` : omissions[0]) ??
      container.flaws.find(({ isUnread }) => isUnread)?.text;
    if (lost && (await isSameFile(source, target))) {
      throw reading.error('ARGUMENT', `${lost}; write to another file, so that nothing is lost`);
    }

    await allowAnyOrder(container, kept, reading);

    const losses: ValueLosses[] = [];
    const tensors: OutgoingTensor[] = [];
    const textLosses: string[] = [];
    for (const step of steps) {
      tensors.push(await outgoing(step, flags.saturate ?? false, losses, reading));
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
    await whole.close();
  }
}
