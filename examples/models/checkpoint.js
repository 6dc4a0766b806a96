// Reads the files of a model in the Hugging Face layout, wherever they are kept.
import { Tokenizer } from '@huggingface/tokenizers';
import * as ht from 'halftensor';

/**
 * A model's folder: on disk, on huggingface.co, or picked in a page.
 * @typedef {object} ModelFolder
 * @property {string} name What to call the model in messages.
 * @property {(file: string) => Promise<Blob | null>} read A file's content, or null if there is no such file.
 */

/**
 * @typedef {object} LoadOptions
 * @property {AbortSignal} [signal]
 * @property {(progress: { loaded: number, total: number | null }) => void} [onProgress]
 */

/**
 * Downloads one file of a model on huggingface.co.
 * @template T
 * @param {string} model
 * @param {string} file
 * @param {(body: ReadableStream<Uint8Array>) => Promise<T>} store
 * @param {LoadOptions} [options]
 * @returns {Promise<T | null>} What `store` gives, or null if the model has no such file.
 */
export async function download(model, file, store, { signal, onProgress } = {}) {
  try {
    const response = await fetch(`https://huggingface.co/${model}/resolve/main/${file}`, { signal });
    // A network's sign-in page must not be kept as the model.
    const isPage = response.headers.get('content-type')?.startsWith('text/html');
    if (!response.ok || !response.body || isPage) {
      await response.body?.cancel();
      if (response.status === 404) return null;
      if (response.status === 401) throw new Error('HTTP 401, so the model is private or misspelt');
      throw new Error(response.ok ? 'a web page came in its place' : `HTTP ${response.status}`);
    }
    const total = Number(response.headers.get('content-length')) || null;
    let loaded = 0;
    const counter = new TransformStream({
      transform(chunk, output) {
        loaded += chunk.length;
        // The length of a compressed reply is less than what arrives.
        onProgress?.({ loaded, total: total && Math.max(total, loaded) });
        output.enqueue(chunk);
      },
    });
    return await store(response.body.pipeThrough(counter));
  } catch (cause) {
    signal?.throwIfAborted();
    // Each runtime has its own words for a network failure, but the type is standard.
    const isNetwork = /** @type {Error} */ (cause).name === 'TypeError';
    const reason = isNetwork ? 'the connection failed' : /** @type {Error} */ (cause).message;
    throw new Error(`Could not download ${file} of ${model} from huggingface.co: ${reason}.`, { cause });
  }
}

/**
 * @param {ModelFolder} folder
 * @param {string} file
 */
export async function readFile(folder, file) {
  const blob = await folder.read(file);
  if (!blob) throw new Error(`${folder.name} has no ${file}.`);
  return blob;
}

/**
 * @template T
 * @param {ModelFolder} folder
 * @param {string} file
 * @param {T} [ifAbsent] Makes the file optional.
 * @returns {Promise<T>}
 */
export async function readJson(folder, file, ifAbsent) {
  const blob = ifAbsent ? await folder.read(file) : await readFile(folder, file);
  try {
    return blob ? JSON.parse(await blob.text()) : /** @type {T} */ (ifAbsent);
  } catch (cause) {
    throw new Error(`${file} of ${folder.name} is not valid JSON.`, { cause });
  }
}

/**
 * Reads config.json, and refuses a variant of the architecture that would run but give wrong numbers.
 * @template T
 * @param {ModelFolder} folder
 * @param {Record<string, unknown>} supported The one value that each of these settings may have.
 * @returns {Promise<T>}
 */
export async function readConfig(folder, supported) {
  /** @type {Record<string, unknown>} */
  const config = await readJson(folder, 'config.json');
  for (const [setting, value] of Object.entries(supported)) {
    if ((config[setting] ?? value) !== value) {
      const [found, needed] = [config[setting], value].map((each) => JSON.stringify(each));
      throw new Error(`${folder.name} has ${setting} ${found}, and this example runs only ${needed}.`);
    }
  }
  return /** @type {T} */ (config);
}

/** @param {ModelFolder} folder */
export async function readTokenizer(folder) {
  /** @type {{ model_max_length?: number, chat_template?: string }} */
  const settings = await readJson(folder, 'tokenizer_config.json');
  /** @type {object} */
  const definition = await readJson(folder, 'tokenizer.json');
  return { tokenizer: new Tokenizer(definition, settings), settings };
}

/** A model's tensors by name. It owns them. */
export class Weights {
  #tensors;

  /** @param {Map<string, ht.Tensor>} tensors */
  constructor(tensors) {
    this.#tensors = tensors;
  }

  /**
   * @param {ModelFolder} folder
   * @param {LoadOptions & { dtype?: 'float16' | 'bfloat16' | 'float32', skip?: RegExp }} options
   *   Without a dtype the weights stay as stored. Those whose name matches `skip` are not read.
   */
  static async load(folder, { skip, ...options }) {
    const blob = await readFile(folder, 'model.safetensors');
    const header = await ht.open(blob);
    const names = [...header.entries.keys()].filter((name) => !skip?.test(name));
    await header.close();
    return new Weights(await ht.load(blob, { names, ...options }));
  }

  /** @param {string} name */
  get(name) {
    const tensor = this.#tensors.get(name);
    if (!tensor) throw new Error(`model.safetensors has no tensor named ${name}.`);
    return tensor;
  }

  /**
   * Builds a model over these weights, and frees them if that fails.
   * @template T
   * @param {() => T} build
   */
  handTo(build) {
    try {
      return build();
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  [Symbol.iterator]() {
    return this.#tensors.values();
  }

  get numBytes() {
    return [...this].reduce((sum, tensor) => sum + tensor.numBytes, 0);
  }

  dispose() {
    for (const tensor of this) tensor.dispose();
  }
}
