// Writes down what is said in a recording.
import { readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import decodeWav from '@audio/decode-wav';
import * as ht from 'halftensor';
import { Whisper } from './networks/whisper.js';
import { parseChoice, printable, progressOf, runScript } from './node/terminal.js';

const MODEL = 'openai/whisper-tiny';

const USAGE = `Usage: node examples/transcribe-speech.js RECORDING.wav [options]

Prints a line for each piece of up to 30 seconds.

  --model NAME      a folder or a model on huggingface.co: a Whisper (${MODEL})
  --dtype TYPE      float16, bfloat16, float32, q8_0 or q4_0, for the weights (float16)
  --language CODE   such as en or de (the model finds it)`;

/** @param {string} path */
async function readRecording(path) {
  const bytes = await readFile(path);
  try {
    return await decodeWav(bytes);
  } catch (cause) {
    throw new Error(`Cannot read ${path} as a WAV file: ${/** @type {Error} */ (cause).message}`, { cause });
  }
}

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
  const { channelData, sampleRate } = await readRecording(positionals[0]);
  if (!channelData[0]?.length) throw new Error(`${positionals[0]} holds no samples.`);

  await ht.init({ threads: Math.min(availableParallelism(), 8) });
  const model = await Whisper.load(options.model, { weights, onProgress: progressOf(options.model) });
  const began = performance.now();
  let language;
  for (const piece of model.transcribe(channelData, sampleRate, { language: options.language })) {
    console.log(printable(piece.text));
    ({ language } = piece);
  }
  const [length, time] = [channelData[0].length / sampleRate, (performance.now() - began) / 1000];
  const what = language ? `speech (${language})` : 'silence';
  const megabytes = (model.numBytes / 1e6).toFixed(1);
  console.error(
    printable(`${length.toFixed(1)} s of ${what} in ${time.toFixed(1)} s, ${megabytes} MB of weights.`),
  );
});
