import { refuseSurplus } from '../core/arity.js';
import { checkList } from '../core/checks.js';
import { DISPOSE } from '../core/dispose.js';
import { type DType, isFloat, optionalDType } from '../core/dtypes.js';
import { checkPartialShape, ensureCompatible } from '../core/partial-shape.js';
import type { QuantizedTensor } from '../tensor/quantized.js';
import type { Loaded } from '../tensor/result-types.js';
import type { Tensor } from '../tensor/tensor.js';
import { beginTask } from './begin.js';
import { REQUEST_OPTIONS } from './http/options.js';
import { decode, type Decoded } from './decode.js';
import { type Container, entryOf, type StoredTensor, warningsOf } from './formats/container.js';
import { openContainer } from './formats/detect.js';
import type { FileProperty } from './properties.js';
import {
  checkName,
  checkQuantize,
  findTensor,
  select,
  type Selection,
  totalBytes,
  unsupportedType,
} from './selection.js';
import { Task } from './task.js';
import { listNames } from './text.js';
import type { FileEntry, LoadOptions, LoadTensorOptions, Quantizing, Source, TensorMap } from './types.js';

class LoadedTensors extends Map<string, Decoded> implements TensorMap<DType, QuantizedTensor> {
  readonly #metadata: Record<string, string>;
  readonly #properties: Map<string, FileProperty>;
  readonly #skipped: ReadonlyMap<string, FileEntry>;
  readonly #warnings: readonly string[];

  constructor(container: Container, skipped: readonly StoredTensor[]) {
    super();
    this.#metadata = container.metadata;
    this.#properties = container.properties ?? new Map();
    this.#warnings = warningsOf(container);
    this.#skipped = new Map(skipped.map((stored) => [stored.name, entryOf(stored)]));
  }

  get metadata(): Record<string, string> {
    return this.#metadata;
  }

  get properties(): Map<string, FileProperty> {
    return this.#properties;
  }

  get skipped(): ReadonlyMap<string, FileEntry> {
    return this.#skipped;
  }

  get warnings(): readonly string[] {
    return this.#warnings;
  }

  override get(name: string): Decoded | undefined {
    const skipped = this.has(name) ? undefined : this.#skipped.get(name);
    if (skipped) throw unsupportedType(name, skipped.dtype, new Task('load'));
    return super.get(name);
  }

  dispose(): void {
    for (const tensor of this.values()) tensor.dispose();
  }

  declare [Symbol.dispose]: () => void;

  [DISPOSE](): void {
    this.dispose();
  }
}

const quantizes = (quantize: string | undefined): boolean => quantize !== undefined && quantize !== 'keep';

function decodeWithHeader(
  container: Container,
  selections: readonly Selection[],
  task: Task,
): Promise<Decoded[]> {
  task.expect(container.headerBytes + totalBytes(selections), container.headerBytes);
  return decode(selections, task);
}

/**
 * Reads the tensors of a safetensors, GGUF, npy or npz file, of a sharded set through its `.index.json`, or of a
 * split GGUF through its first part. The content decides the format. An npy file's one tensor is named `arr_0`.
 * The tensors join no scope.
 */
export function load<D extends DType = DType>(
  source: Source,
  options?: LoadOptions<D>,
): Promise<TensorMap<Loaded<D>>>;
export function load<D extends DType = DType>(
  source: Source,
  options: Quantizing<LoadOptions<D>>,
): Promise<TensorMap<Loaded<D>, QuantizedTensor>>;
// Untyped options pick the first signature and `ReturnType` the last, so the plain one is both.
export function load<D extends DType = DType>(
  source: Source,
  options?: LoadOptions<D>,
): Promise<TensorMap<Loaded<D>>>;
export async function load(
  source: Source,
  options?: Partial<Quantizing<LoadOptions>>,
): Promise<TensorMap<DType, QuantizedTensor>> {
  refuseSurplus('load', arguments, 2);
  const task = beginTask('load', options, ['dtype', 'names', 'quantize', ...REQUEST_OPTIONS]);
  const dtype = optionalDType(task.op, options?.dtype);
  if (dtype && !isFloat(dtype)) {
    throw task.error('DTYPE', `dtype converts the float tensors, so it must be a float dtype, got ${dtype}`);
  }
  const choice = options?.names;
  const isPicked = typeof choice === 'function' ? choice : undefined;
  const names =
    choice === undefined || isPicked
      ? undefined
      : checkList(task.op, 'names', choice, (name) => checkName(name, task));
  const quantize = checkQuantize(options?.quantize, task);
  task.readsAll = choice === undefined;

  const container = await openContainer(source, task, {
    wanted: names,
    byRows: quantizes(quantize),
    request: options,
  });
  try {
    const all = [...container.tensors.values()].filter(({ name }) => !isPicked || isPicked(name));
    const named = names && new Set(names.map((name) => findTensor(container, name, task)));
    // With nothing to read but what we lack, an empty map would hide the reason.
    const skipped =
      named || !all.some((stored) => stored.dtype)
        ? new Set<StoredTensor>()
        : new Set(all.filter((stored) => !stored.dtype));
    const selections = all
      .filter((stored) => (named ? named.has(stored) : !skipped.has(stored)))
      .map((stored) =>
        select(stored, task, { dtype: stored.dtype && isFloat(stored.dtype) ? dtype : undefined, quantize }),
      );
    const loaded = new LoadedTensors(container, [...skipped]);
    const tensors = await decodeWithHeader(container, selections, task);
    selections.forEach(({ stored }, index) => loaded.set(stored.name, tensors[index]!));
    return loaded;
  } finally {
    await container.close();
  }
}

function onlyTensor({ tensors, label }: Container, task: Task): StoredTensor {
  const [only, other] = tensors.values();
  if (only && !other) return only;
  const advice = only ? '; choose one with { name }' : '';
  throw task.error('ARGUMENT', `${label} holds ${listNames([...tensors.keys()])}${advice}`);
}

/** Reads one tensor of a file, and none of the others' data. It joins no scope. */
export function loadTensor<D extends DType = DType>(
  source: Source,
  options?: LoadTensorOptions<D>,
): Promise<Tensor<NoInfer<D>>>;
export function loadTensor<D extends DType = DType>(
  source: Source,
  options: Quantizing<LoadTensorOptions<D>>,
): Promise<Tensor<NoInfer<D>> | QuantizedTensor>;
export function loadTensor<D extends DType = DType>(
  source: Source,
  options?: LoadTensorOptions<D>,
): Promise<Tensor<NoInfer<D>>>;
export async function loadTensor(
  source: Source,
  options?: Partial<Quantizing<LoadTensorOptions>>,
): Promise<Decoded> {
  refuseSurplus('loadTensor', arguments, 2);
  const task = beginTask('loadTensor', options, ['name', 'dtype', 'shape', 'quantize', ...REQUEST_OPTIONS]);
  const { name, dtype, shape } = options ?? {};
  if (name !== undefined) checkName(name, task);
  optionalDType(task.op, dtype);
  const partial = shape === undefined ? null : checkPartialShape(task.op, shape);
  const quantize = checkQuantize(options?.quantize, task);
  task.readsAll = name === undefined;

  const wanted = name === undefined ? undefined : [name];
  const container = await openContainer(source, task, {
    wanted,
    byRows: quantizes(quantize),
    request: options,
  });
  try {
    const stored = name === undefined ? onlyTensor(container, task) : findTensor(container, name, task);
    const selection = select(stored, task, { dtype, quantize });
    ensureCompatible(task.op, selection.shape, partial);
    const [tensor] = await decodeWithHeader(container, [selection], task);
    return tensor;
  } finally {
    await container.close();
  }
}
