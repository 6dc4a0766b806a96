// Classifies pictures with one of timm's ResNets. It runs in Node and in browsers.
import * as ht from 'halftensor';
import { readModelFiles } from 'halftensor/models';
import { readJson, Weights } from './checkpoint.js';

/** @typedef {import('halftensor').Tensor} Tensor */

/**
 * How timm prepares a picture for this model.
 * @typedef {{ input_size: number[], crop_pct: number, interpolation: 'bilinear' | 'bicubic', mean: number[], std: number[] }} Preparation
 */

/**
 * A trained batch norm only scales and shifts each channel, so the convolution before it can do its work.
 * @param {Weights} weights
 * @param {import('halftensor').FloatDType} dtype
 */
function foldNorms(weights, dtype) {
  for (const name of weights.names.filter((name) => name.endsWith('.running_var'))) {
    const norm = name.slice(0, -'.running_var'.length);
    const conv = norm.replace(/bn(\d)$/, 'conv$1').replace(/downsample\.1$/, 'downsample.0');
    const [weight, bias] = ht.scope(() => {
      const scale = weights.get(`${norm}.weight`).div(weights.get(name).add(1e-5).sqrt());
      return [
        weights
          .get(`${conv}.weight`)
          .mul(scale.reshape([-1, 1, 1, 1]))
          .to(dtype),
        weights.get(`${norm}.bias`).sub(weights.get(`${norm}.running_mean`).mul(scale)),
      ];
    });
    weights.set(`${conv}.weight`, weight);
    weights.set(`${conv}.bias`, bias);
  }
  weights.set('fc.weight', weights.get('fc.weight').to(dtype));
}

/**
 * Where torchvision starts a central crop. It rounds a half to the even side.
 * @param {number} spare
 */
const cropStart = (spare) => (spare >> 1) + (spare % 4 === 3 ? 1 : 0);

/** timm's folders do not name ImageNet's classes, but this model does. */
export const IMAGENET_LABELS = 'microsoft/resnet-50';

export class ResNet {
  #weights;
  #preparation;

  /**
   * @param {import('halftensor/models').ModelSource} source
   * @param {{ dtype?: import('halftensor').FloatDType } & import('halftensor/models').SourceOptions} [options]
   */
  static load(source, { dtype = 'float16', ...options } = {}) {
    return readModelFiles(
      source,
      async (files) => {
        const {
          architecture,
          pretrained_cfg: preparation,
          label_names: labels,
        } = await readJson(files, 'config.json');
        if (!/^resnet\d+$/.test(architecture))
          throw new Error(`The model is not one of timm's plain ResNets, such as timm/resnet18.a1_in1k.`);
        const asFloats = () => /** @type {const} */ ({ dtype: 'float32', quantize: undefined });
        const weights = await Weights.read(files, asFloats, (read) => foldNorms(read, dtype));
        return new ResNet(weights, preparation, labels);
      },
      options,
    );
  }

  /**
   * @param {Weights} weights
   * @param {Preparation} preparation
   * @param {string[] | undefined} labels The names of the classes, if the model has them.
   */
  constructor(weights, preparation, labels) {
    this.#weights = weights;
    this.#preparation = preparation;
    this.labels = labels;
    this.classes = weights.get('fc.weight').shape[0];
  }

  /**
   * The name of each class: the model's own, or else those in another's config.json, of which nothing else is read.
   * @param {string} other
   * @param {import('halftensor/models').SourceOptions} [options]
   * @returns {Promise<Record<number, string>>}
   */
  async classNames(other, options) {
    const names =
      this.labels ??
      (await readModelFiles(other, (files) => readJson(files, 'config.json'), options)).id2label;
    if (Object.keys(names ?? {}).length === this.classes) return names;
    throw new Error(`${other} does not name the model's ${this.classes} classes. Choose other labels.`);
  }

  /**
   * The middle of a picture, as the network takes it: `[3, height, width]`. Transparency is ignored.
   * @param {import('halftensor').ImageDataLike} image An `ImageData` of bytes, or the like.
   */
  prepare(image) {
    const { input_size: inputSize, crop_pct: fraction, interpolation: mode, mean, std } = this.#preparation;
    const side = inputSize[2];
    const shorter = Math.min(image.height, image.width);
    const size = [image.height, image.width].map((length) =>
      Math.floor((Math.floor(side / fraction) * length) / shorter),
    );
    const perChannel = (/** @type {number[]} */ values) => ht.tensor(values, { shape: [3, 1, 1] });
    return ht.scope(() =>
      ht
        .fromImageData(image)
        .transpose([2, 0, 1])
        .slice(':3')
        .resize(size, { mode, antialias: true })
        .narrow(1, cropStart(size[0] - side), side)
        .narrow(2, cropStart(size[1] - side), side)
        .div(255)
        .sub(perChannel(mean))
        .div(perChannel(std)),
    );
  }

  /**
   * A score for each class.
   * @param {Tensor} pixels As `prepare` gives them, or a batch of such.
   */
  logits(pixels) {
    const weights = this.#weights;
    return ht.scope(() => {
      let x = ht.scope(() => this.#conv(pixels, 'conv1', 2).maxPool2d(3, { stride: 2, padding: 1 }).relu());
      for (let stage = 1; stage <= 4; stage++) {
        for (let i = 0; weights.has(`layer${stage}.${i}.conv1.weight`); i++) {
          const input = x;
          x = ht.scope(() => this.#block(input, `layer${stage}.${i}`, stage > 1 && i === 0 ? 2 : 1));
          input.dispose();
        }
      }
      return x.mean([-2, -1]).linear(weights.get('fc.weight'), weights.get('fc.bias'));
    });
  }

  /**
   * The likeliest classes of a picture, best first.
   * @param {import('halftensor').ImageDataLike} image
   * @param {number} count
   */
  classify(image, count) {
    return ht.scope(() => {
      const all = this.logits(this.prepare(image)).softmax();
      const { values, indices } = all.topK(Math.min(count, all.size));
      return Array.from(indices.toTypedArray(), (index, rank) => ({
        index,
        probability: values.getFloat(rank),
      }));
    });
  }

  dispose() {
    this.#weights.dispose();
  }

  /**
   * @param {Tensor} x
   * @param {string} name
   * @param {number} stride
   */
  #conv(x, name, stride = 1) {
    const weight = this.#weights.get(`${name}.weight`);
    return x.conv2d(weight, this.#weights.get(`${name}.bias`), { stride, padding: weight.shape[3] >> 1 });
  }

  /**
   * The deeper ResNets have three convolutions in a block, and stride in the second.
   * @param {Tensor} x
   * @param {string} name
   * @param {number} stride
   */
  #block(x, name, stride) {
    const strides = this.#weights.has(`${name}.conv3.weight`) ? [1, stride, 1] : [stride, 1];
    const change = strides.reduce(
      (y, step, i) => this.#conv(i > 0 ? y.relu() : y, `${name}.conv${i + 1}`, step),
      x,
    );
    const shortcut = `${name}.downsample.0`;
    return change.add(this.#weights.has(`${shortcut}.weight`) ? this.#conv(x, shortcut, stride) : x).relu();
  }
}
