import { version } from '#build';
import { constants } from 'node:os';
import { parseArgs } from 'node:util';
import { init, TensorError } from '../entries/node.js';
import { QUANTIZE_FORMATS } from '../tensor/blocks.js';
import { printable, quote, reasonOf } from '../io/text.js';
import { convert, FLOAT_DTYPES } from './convert.js';
import { inspect } from './inspect.js';
import { UsageError } from './terminal.js';

const HELP = `Usage:
  halftensor inspect FILE [--stats] [--json]
  halftensor convert IN OUT [--dtype D] [--quantize F]

FILE and IN are the path or URL of a safetensors, GGUF, npy or npz file, of a
sharded set's .index.json, or of a split GGUF's first part. OUT ends in
.safetensors, .gguf, .npy or .npz.

Commands:
  inspect        List the names, dtypes, shapes and sizes of a file's tensors
  convert        Write a file in another format or float dtype, or quantised

Options:
  --stats        Read the values too: their range, NaNs and infinities, and how
                 many float16 would overflow or flush to zero
  --json         Print JSON in place of the table
  --dtype D      Convert float tensors, and no others, to one of
                 ${FLOAT_DTYPES.join(', ')}
  --quantize F   Quantise float matrices to one of ${QUANTIZE_FORMATS.join(', ')}.
                 OUT must be a GGUF
  -h, --help     Print this help
  -v, --version  Print the version
`;

const OPTIONS = {
  stats: { type: 'boolean' },
  json: { type: 'boolean' },
  dtype: { type: 'string' },
  quantize: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

const EXIT = { failure: 1, usage: 2, signalBase: 128 };

async function run(args: string[], signal: AbortSignal): Promise<void> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const [command, ...files] = positionals;
  if (values.help) return void process.stdout.write(HELP);
  if (values.version) return void process.stdout.write(`${version}\n`);

  const expect = (operands: readonly string[], options: readonly string[]): void => {
    const stray = Object.keys(values).find((option) => !options.includes(option));
    if (stray) throw new UsageError(`${command} does not take --${stray}`);
    if (files.length !== operands.length) throw new UsageError(`${command} takes ${operands.join(' and ')}`);
  };
  if (command === 'inspect') {
    expect(['one FILE'], ['stats', 'json']);
    if (values.stats) await init({ threads: 1 });
    return inspect(files[0]!, values, signal);
  }
  if (command === 'convert') {
    expect(['IN', 'OUT'], ['dtype', 'quantize']);
    await init({ threads: 1 });
    return convert(files[0]!, files[1]!, values, signal);
  }
  throw new UsageError(
    command === undefined ? 'name a command: inspect or convert' : `unknown command ${quote(command)}`,
  );
}

function report(error: unknown): number {
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  const isUsage = error instanceof UsageError || code?.startsWith?.('ERR_PARSE_ARGS');
  const message = error instanceof TensorError ? printable(error.message) : reasonOf(error);
  process.stderr.write(`halftensor: ${message}\n${isUsage ? "Try 'halftensor --help'.\n" : ''}`);
  return isUsage ? EXIT.usage : EXIT.failure;
}

// The first signal lets a conversion remove its temporary file. A second one ends the process.
const interruption = new AbortController();
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
  process.once(name, () => interruption.abort(EXIT.signalBase + constants.signals[name]));
}

// A reader such as `head` may leave before the output ends.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? 0 : report(error)),
);

run(process.argv.slice(2), interruption.signal).catch((error: unknown) => {
  process.exitCode = interruption.signal.aborted ? (interruption.signal.reason as number) : report(error);
});
