// What the example networks share in reading a model's folder.

/** @typedef {import('halftensor').Tensor} Tensor */
/** @typedef {import('halftensor').QuantizedTensor} QuantizedTensor */
/** @typedef {import('halftensor/models').ModelFiles} ModelFiles */

/**
 * @param {ModelFiles} files
 * @param {string} path
 */
export async function readJson(files, path) {
  const text = await files.text(path);
  if (text === undefined) throw new Error(`The model has no ${path}.`);
  return JSON.parse(text);
}

/** A model's tensors, by name. */
export class Weights {
  /** @type {Map<string, Tensor | QuantizedTensor>} */
  #tensors = new Map();

  /**
   * @param {ModelFiles} files
   * @param {(name: string, rank: number) => import('halftensor').Quantizing<import('halftensor').ReadOptions>} optionsOf
   * @param {(weights: Weights) => void} [prepare] If it fails, as if reading does, all is freed.
   */
  static async read(files, optionsOf, prepare) {
    const file =
      (await files.open('model.safetensors')) ?? (await files.open('model.safetensors.index.json'));
    if (!file) throw new Error('The model has no model.safetensors.');
    const weights = new Weights();
    try {
      for (const [name, entry] of file.entries)
        weights.set(name, await file.read(name, optionsOf(name, entry.shape.length)));
      prepare?.(weights);
      return weights;
    } catch (error) {
      weights.dispose();
      throw error;
    }
  }

  get names() {
    return [...this.#tensors.keys()];
  }

  get numBytes() {
    return [...this.#tensors.values()].reduce((sum, { numBytes }) => sum + numBytes, 0);
  }

  /** @param {string} name */
  has(name) {
    return this.#tensors.has(name);
  }

  /**
   * A quantised one passes for a `Tensor`, since it is only given to `linear` and `take`.
   * @param {string} name
   */
  get(name) {
    const tensor = this.#tensors.get(name);
    if (!tensor) throw new Error(`The model has no weight ${name}.`);
    return /** @type {Tensor} */ (tensor);
  }

  /**
   * Takes the tensor over, and frees the one that had its name.
   * @param {string} name
   * @param {Tensor | QuantizedTensor} tensor
   */
  set(name, tensor) {
    this.#tensors.get(name)?.dispose();
    this.#tensors.set(name, tensor);
  }

  dispose() {
    for (const tensor of this.#tensors.values()) tensor.dispose();
  }
}
