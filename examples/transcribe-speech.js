// Writes down what is said in a recording.
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import * as ht from 'halftensor';
import { Whisper } from './networks/whisper.js';
import { parseChoice, printable, progressOf, runScript } from './node/terminal.js';
import { readWav } from './node/wav.js';

const MODEL = 'openai/whisper-tiny';

const USAGE = `Usage: node examples/transcribe-speech.js RECORDING.wav [options]

Prints a line for each piece of up to 30 seconds.

  --model NAME      a folder or a model on huggingface.co: a Whisper (${MODEL})
  --dtype TYPE      float16, bfloat16, float32, q8_0 or q4_0, for the weights (float16)
  --language CODE   such as en or de (the model finds it)`;

await runScript(async () => {
  const { values: options, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      model: { type: 'string', default: MODEL },
      dtype: { type: 'string', default: 'float16' },
      language: { type: 'string' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (options.help) return console.log(USAGE);
  if (positionals.length !== 1) throw new Error(USAGE);
  const weights = parseChoice('--dtype', options.dtype, ['float16', 'bfloat16', 'float32', 'q8_0', 'q4_0']);
  const { channels, rate } = await readWav(positionals[0]);
  if (channels[0].length === 0) throw new Error(`${positionals[0]} holds no samples.`);

  await ht.init({ threads: Math.min(availableParallelism(), 8) });
  const model = await Whisper.load(options.model, { weights, onProgress: progressOf(options.model) });
  const began = performance.now();
  let language;
  for (const piece of model.transcribe(channels, rate, { language: options.language })) {
    console.log(printable(piece.text));
    ({ language } = piece);
  }
  const [length, time] = [channels[0].length / rate, (performance.now() - began) / 1000];
  const what = language ? `speech (${language})` : 'silence';
  const megabytes = (model.numBytes / 1e6).toFixed(1);
  console.error(
    printable(`${length.toFixed(1)} s of ${what} in ${time.toFixed(1)} s, ${megabytes} MB of weights.`),
  );
});
