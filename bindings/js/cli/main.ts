import { version } from '#build';
import { constants } from 'node:os';
import { parseArgs } from 'node:util';
import { init, TensorError } from '../entries/node.js';
import { QUANTIZE_FORMATS } from '../tensor/blocks.js';
import { printable, quote, reasonOf } from '../io/text.js';
import { convert, FLOAT_DTYPES } from './convert.js';
import { diff } from './diff.js';
import { inspect } from './inspect.js';
import { show } from './show.js';
import { UsageError } from './terminal.js';

const HELP = `Usage:
  halftensor inspect FILE [--stats] [--json]
  halftensor show FILE TENSOR [SLICE]
  halftensor convert IN OUT [--dtype D] [--saturate] [--quantize F] [--keep GLOB]
  halftensor diff A B [--json]

An input is the path or URL of a safetensors, GGUF, npy or npz file, of a sharded
set's .index.json or of a split GGUF's first part, or the path of a model's
folder. OUT ends in .safetensors, .gguf, .npy or .npz.

Commands:
  inspect         List the names, dtypes, shapes and sizes of a file's tensors
  show            Print a tensor's values, or a slice such as '0, 2:5'
  convert         Write a file in another format or float dtype, or quantised
  diff            Compare the values of two files. It exits with 1 if they differ

Options:
  --only GLOB     Take only the tensors whose names match, such as '*.weight'
  --exclude GLOB  Leave out those that match. Both can be repeated, and serve
                  inspect, convert and diff
  --stats         Read the values too: their range, NaNs and infinities, and how
                  many float16 would overflow or flush to zero
  --json          Print JSON in place of the table
  --dtype D       Convert float tensors, and no others, to one of
                  ${FLOAT_DTYPES.join(', ')}.
                  Short names such as f16, fp16 and bf16 work too
  --saturate      Turn what overflows into the dtype's largest value
  --quantize F    Quantise float matrices to one of ${QUANTIZE_FORMATS.join(', ')}.
                  OUT must be a GGUF
  --keep GLOB     Leave the tensors that match as they are stored
  -h, --help      Print this help
  -v, --version   Print the version
`;

const OPTIONS = {
  stats: { type: 'boolean' },
  json: { type: 'boolean' },
  dtype: { type: 'string' },
  quantize: { type: 'string' },
  saturate: { type: 'boolean' },
  keep: { type: 'string', multiple: true },
  only: { type: 'string', multiple: true },
  exclude: { type: 'string', multiple: true },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

const EXIT = { failure: 1, different: 1, usage: 2, signalBase: 128 };

/** As `diff` does, that command tells a failure from a difference. */
let failureCode = EXIT.failure;

async function run(given: string[], signal: AbortSignal): Promise<void> {
  // A slice such as -1 would be taken for an option.
  const args = given.map((arg, i) => (given[0] === 'show' && i === 3 && /^-\d/.test(arg) ? `[${arg}]` : arg));
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const [command, ...files] = positionals;
  if (values.help) return void process.stdout.write(HELP);
  if (values.version) return void process.stdout.write(`${version}\n`);

  const expect = (operands: string, counts: readonly number[], options: readonly string[]): void => {
    const stray = Object.keys(values).find((option) => !options.includes(option));
    if (stray) throw new UsageError(`${command} does not take --${stray}`);
    if (!counts.includes(files.length)) throw new UsageError(`${command} takes ${operands}`);
  };
  if (command === 'inspect') {
    expect('one FILE', [1], ['stats', 'json', 'only', 'exclude']);
    if (values.stats) await init({ threads: 1 });
    return inspect(files[0]!, values, signal);
  }
  if (command === 'show') {
    expect('FILE, TENSOR and at most one SLICE', [2, 3], []);
    await init({ threads: 1 });
    return show(files, signal);
  }
  if (command === 'convert') {
    expect('IN and OUT', [2], ['dtype', 'saturate', 'quantize', 'keep', 'only', 'exclude']);
    await init({ threads: 1 });
    return convert(files[0]!, files[1]!, values, signal);
  }
  if (command === 'diff') {
    expect('A and B', [2], ['json', 'only', 'exclude']);
    failureCode = EXIT.usage;
    await init({ threads: 1 });
    if (!(await diff(files, values, signal))) process.exitCode = EXIT.different;
    return;
  }
  throw new UsageError(
    command === undefined
      ? 'name a command: inspect, show, convert or diff'
      : `unknown command ${quote(command)}`,
  );
}

function report(error: unknown): number {
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  const isUsage = error instanceof UsageError || code?.startsWith?.('ERR_PARSE_ARGS');
  const message = error instanceof TensorError ? printable(error.message) : reasonOf(error);
  process.stderr.write(`halftensor: ${message}\n${isUsage ? "Try 'halftensor --help'.\n" : ''}`);
  return isUsage ? EXIT.usage : failureCode;
}

// The first signal lets a conversion remove its temporary file. A second one ends the process.
const interruption = new AbortController();
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
  process.once(name, () => interruption.abort(EXIT.signalBase + constants.signals[name]));
}

// A reader such as `head` may leave before the output ends.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? (process.exitCode ?? 0) : report(error)),
);

run(process.argv.slice(2), interruption.signal).catch((error: unknown) => {
  process.exitCode = interruption.signal.aborted ? (interruption.signal.reason as number) : report(error);
});
