// What the three kinds of model share: their loading, and the ownership of their weights.
import { refuseSurplus } from '../core/arity.js';
import { QUANTIZE_FORMATS } from '../core/blocks.generated.js';
import { checkOptions, refuse } from '../core/checks.js';
import { DISPOSE } from '../core/dispose.js';
import { DTYPES, isFloat } from '../core/dtypes.js';
import { init, TensorError, type TensorFile } from '../index.js';
import { Checkpoint, type Matrix, type WeightType } from './files/checkpoint.js';
import { findModel, type FoundModel } from './files/layout.js';
import { type ModelSource, SOURCE_OPTIONS, type SourceOptions, withFolder } from './sources/index.js';

/** What every loader takes. */
export interface ModelOptions extends SourceOptions {
  /** What to hold the matrices in. By default they stay as stored, but `float32` becomes `float16` where it fits. */
  weights?: WeightType;
}

/** What every model has. */
export interface Model extends Disposable {
  /** The bytes that its weights take in the heap. */
  readonly numBytes: number;
  /** Frees its memory. Repeating it is harmless; any other call, even one under way, then fails with `DISPOSED`. */
  dispose(): void;
}

/** @internal */
export class Loading {
  readonly tensors: Matrix[] = [];
  readonly #checkpoints: Checkpoint[] = [];

  constructor(
    readonly op: string,
    readonly files: FoundModel,
    readonly options: ModelOptions,
  ) {}

  checkpoint(file: TensorFile, label = this.files.label): Checkpoint {
    const checkpoint = new Checkpoint(this.op, label, file, this.options.weights);
    this.#checkpoints.push(checkpoint);
    return checkpoint;
  }

  /** Reads all that the checkpoints were asked for. */
  async readWeights(): Promise<void> {
    const { signal, onProgress } = this.options;
    const total = this.#checkpoints.reduce((sum, { wantedBytes }) => sum + wantedBytes, 0);
    let done = 0;
    for (const checkpoint of this.#checkpoints) {
      const report = (bytes: number) => onProgress?.({ stage: 'load', loaded: done + bytes, total });
      await checkpoint.load((tensor) => this.tensors.push(tensor), signal, report);
      done += checkpoint.wantedBytes;
    }
  }
}

/** @internal */
export abstract class LoadedModel implements Model {
  readonly numBytes: number;
  readonly #tensors: readonly Matrix[];
  #isDisposed = false;

  constructor({ tensors }: Loading) {
    this.#tensors = tensors;
    this.numBytes = tensors.reduce((sum, { numBytes }) => sum + numBytes, 0);
  }

  /** Begins a method, which takes at most `count` arguments. */
  protected enter(op: string, given: IArguments, count: number): void {
    refuseSurplus(op, given, count);
    if (this.#isDisposed) throw new TensorError('DISPOSED', `${op}: the model has been disposed`);
  }

  dispose(): void {
    this.#isDisposed = true;
    for (const tensor of this.#tensors) tensor.dispose();
  }

  declare [Symbol.dispose]: () => void;

  [DISPOSE](): void {
    this.dispose();
  }
}

/**
 * Finds a model's files and has `build` make it. If that fails, all that was read is freed.
 * @internal
 */
export async function loadModel<M>(
  op: string,
  source: ModelSource,
  given: ModelOptions | undefined,
  keys: readonly string[],
  build: (loading: Loading) => Promise<M>,
): Promise<M> {
  const options = { ...checkOptions(op, given, ['weights', ...keys, ...SOURCE_OPTIONS]) };
  const types = [...QUANTIZE_FORMATS, ...DTYPES.filter(isFloat)];
  if (options.weights !== undefined && !types.includes(options.weights)) {
    refuse(op, 'weights', `one of ${types.join(', ')}`, options.weights);
  }
  await init();
  let loading: Loading | undefined;
  const free = () => loading?.tensors.forEach((tensor) => tensor.dispose());
  try {
    return await withFolder(op, source, options, async (folder) => {
      // This may be a second try, after a damaged download.
      free();
      return build((loading = new Loading(op, await findModel(op, folder), options)));
    });
  } catch (error) {
    free();
    throw error;
  }
}

/** @internal */
export function checkText(op: string, name: string, value: unknown): string {
  return typeof value === 'string' ? value : refuse(op, name, 'a string', value);
}
