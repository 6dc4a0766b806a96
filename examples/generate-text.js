// Answers a prompt with a language model, or chats with it for several turns.
import { parseArgs } from 'node:util';
import { loadLanguageModel } from 'halftensor/models';
import { linesOfInput, parseCount, printable, progressOf, runScript } from './node/terminal.js';

const MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';

const USAGE = `Usage: node examples/generate-text.js [PROMPT] [options]

Streams a language model's answer to standard output.
With no prompt it chats: each line of standard input is a turn.

  --model NAME       a folder, a GGUF file or a model on huggingface.co (${MODEL})
  --dtype TYPE       a float type or a quantised format for the weights, such as q8_0 (as stored)
  --max-tokens N     the longest answer (256)
  --temperature T    0 always takes the likeliest token; more gives more variety (0)
  --seed N           repeats a sampled answer`;

await runScript(async () => {
  const { values: options, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      model: { type: 'string', default: MODEL },
      dtype: { type: 'string' },
      'max-tokens': { type: 'string', default: '256' },
      temperature: { type: 'string', default: '0' },
      seed: { type: 'string' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (options.help) return console.log(USAGE);
  const maxTokens = parseCount('--max-tokens', options['max-tokens']);
  const seed = options.seed === undefined ? undefined : parseCount('--seed', options.seed);
  const temperature = Number(options.temperature);
  if (!(temperature >= 0)) throw new Error(`--temperature must be 0 or more, not ${options.temperature}.`);

  // The loader checks it.
  const weights = /** @type {import('halftensor/models').WeightType | undefined} */ (options.dtype);
  const model = await loadLanguageModel(options.model, { weights, onProgress: progressOf(options.model) });

  // Each turn passes the whole chat. The model remembers what it has read, and reads only what is new.
  const messages = [];
  for await (const content of positionals.length > 0 ? [positionals.join(' ')] : linesOfInput('a message')) {
    messages.push({ role: 'user', content });
    const answer = { role: 'assistant', content: '' };
    const times = [];
    for await (const { text } of model.generate(messages, { maxTokens, temperature, topK: 40, seed })) {
      process.stdout.write(printable(text));
      answer.content += text;
      times.push(performance.now());
    }
    messages.push(answer);
    process.stdout.write('\n');
    const pace = (1000 * (times.length - 1)) / (times[times.length - 1] - times[0]) || 0;
    const megabytes = (model.numBytes / 1e6).toFixed(1);
    console.error(`${times.length} tokens at ${pace.toFixed(1)} a second, ${megabytes} MB of weights.`);
  }
});
