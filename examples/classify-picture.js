// Says what is in a picture.
import { parseArgs } from 'node:util';
import { readModelFiles } from 'halftensor/models';
import sharp from 'sharp';
import { readJson } from './networks/checkpoint.js';
import { ResNet } from './networks/resnet.js';
import { parseChoice, parseCount, printable, progressOf, runScript } from './node/terminal.js';

const MODEL = 'timm/resnet18.a1_in1k';
/** timm's folders do not name ImageNet's classes, but this one does. Only its config.json is read. */
const LABELS = 'microsoft/resnet-50';

const USAGE = `Usage: node examples/classify-picture.js PICTURE... [options]

Prints the likeliest classes of each JPEG, PNG, WebP, GIF, TIFF or AVIF file.

  --model NAME    a folder or a model on huggingface.co: one of timm's ResNets (${MODEL})
  --dtype TYPE    float16, bfloat16 or float32, for the weights (float16)
  --top N         classes for each picture (5)
  --labels NAME   a folder or a model whose config.json has id2label, if the model names no classes (${LABELS})`;

/**
 * Upright, and on white where it is transparent.
 * @param {string} path
 */
async function readPicture(path) {
  try {
    const picture = sharp(path).autoOrient().flatten({ background: 'white' }).toColourspace('srgb');
    const { data, info } = await picture.ensureAlpha().raw().toBuffer({ resolveWithObject: true });
    return { data, width: info.width, height: info.height };
  } catch (cause) {
    throw new Error(`Cannot read ${path} as a picture: ${/** @type {Error} */ (cause).message}`, { cause });
  }
}

await runScript(async () => {
  const { values: options, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      model: { type: 'string', default: MODEL },
      dtype: { type: 'string', default: 'float16' },
      top: { type: 'string', default: '5' },
      labels: { type: 'string', default: LABELS },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (options.help) return console.log(USAGE);
  if (positionals.length === 0) throw new Error(USAGE);
  const top = parseCount('--top', options.top);
  const dtype = parseChoice('--dtype', options.dtype, ['float16', 'bfloat16', 'float32']);

  const model = await ResNet.load(options.model, { dtype, onProgress: progressOf(options.model) });
  const labels =
    model.labels ??
    (await readModelFiles(options.labels, (files) => readJson(files, 'config.json'))).id2label;
  if (Object.keys(labels ?? {}).length !== model.classes)
    throw new Error(
      `${options.labels} does not name the model's ${model.classes} classes. Choose other --labels.`,
    );

  for (const path of positionals) {
    const lines = model
      .classify(await readPicture(path), top)
      .map(({ index, probability }) => `${(100 * probability).toFixed(1).padStart(6)}%  ${labels[index]}`);
    console.log(printable([path, ...lines].join('\n')));
  }
});
