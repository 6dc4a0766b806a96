// Answers a prompt with SmolLM2, computing on its bfloat16 weights as they are stored.
import { parseArgs } from 'node:util';
import * as ht from 'halftensor';
import { Chat, DEFAULT_CHAT_MODEL } from './models/chat.js';
import { modelFolder } from './node/model-folder.js';
import { parseCount, printable, runScript } from './node/terminal.js';

const USAGE = `Usage: node examples/generate-text.js PROMPT [options]

Streams a language model's answer to standard output.

  --model NAME       a folder, or a model on huggingface.co (${DEFAULT_CHAT_MODEL})
  --max-tokens N     the longest answer (256)
  --temperature T    0 always takes the likeliest token; more gives more variety (0)
  --seed N           repeats a sampled answer`;

await runScript(async () => {
  const { values: options, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      model: { type: 'string', default: DEFAULT_CHAT_MODEL },
      'max-tokens': { type: 'string', default: '256' },
      temperature: { type: 'string', default: '0' },
      seed: { type: 'string' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (options.help) return console.log(USAGE);
  if (positionals.length === 0) throw new Error(USAGE);
  const maxTokens = parseCount('--max-tokens', options['max-tokens']);
  const seed = options.seed === undefined ? undefined : parseCount('--seed', options.seed);
  const temperature = Number(options.temperature);
  if (!(temperature >= 0)) throw new Error(`--temperature must be 0 or more, not ${options.temperature}.`);

  await ht.init();
  const chat = await Chat.load(modelFolder(options.model));
  let last = { tokens: 0, tokensPerSecond: 0 };
  for await (const piece of chat.reply(positionals.join(' '), { maxTokens, temperature, seed })) {
    process.stdout.write(printable(piece.text));
    last = piece;
    if (!process.stdout.writable) break;
  }
  process.stdout.write('\n');
  const megabytes = (chat.model.weights.numBytes / 1e6).toFixed(1);
  console.error(
    `${last.tokens} tokens at ${last.tokensPerSecond.toFixed(1)} a second, ${megabytes} MB of weights.`,
  );
  chat.dispose();
});
