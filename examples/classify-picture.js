// Says what is in a picture.
import { parseArgs } from 'node:util';
import sharp from 'sharp';
import { IMAGENET_LABELS, ResNet } from './networks/resnet.js';
import { parseChoice, parseCount, printable, progressOf, runScript } from './node/terminal.js';

const MODEL = 'timm/resnet18.a1_in1k';

const USAGE = `Usage: node examples/classify-picture.js PICTURE... [options]

Prints the likeliest classes of each JPEG, PNG, WebP, GIF, TIFF or AVIF file.

  --model NAME    a folder or a model on huggingface.co: one of timm's ResNets (${MODEL})
  --dtype TYPE    float16, bfloat16 or float32, for the weights (float16)
  --top N         classes for each picture (5)
  --labels NAME   a folder or a model whose config.json has id2label, if the model names no classes (${IMAGENET_LABELS})`;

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
      labels: { type: 'string', default: IMAGENET_LABELS },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (options.help) return console.log(USAGE);
  if (positionals.length === 0) throw new Error(USAGE);
  const top = parseCount('--top', options.top);
  const dtype = parseChoice('--dtype', options.dtype, ['float16', 'bfloat16', 'float32']);

  const model = await ResNet.load(options.model, { dtype, onProgress: progressOf(options.model) });
  const labels = await model.classNames(options.labels);

  for (const path of positionals) {
    const lines = model
      .classify(await readPicture(path), top)
      .map(({ index, probability }) => `${(100 * probability).toFixed(1).padStart(6)}%  ${labels[index]}`);
    console.log(printable([path, ...lines].join('\n')));
  }
});
