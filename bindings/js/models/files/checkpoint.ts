// A model's stored tensors. An architecture first says which it needs, so a misfit is refused before any is read.
import { BLOCK_FORMATS, QUANTIZE_FORMATS } from '../../core/blocks.generated.js';
import {
  type FileEntry,
  type FloatDType,
  type QuantizedTensor,
  type QuantizeFormat,
  type Tensor,
  TensorError,
  type TensorFile,
  type TransferOptions,
} from '../../index.js';
import { listNames, quote } from '../../io/text.js';

/** A float dtype or a quantised format, to hold a model's matrices in. */
export type WeightType = FloatDType | QuantizeFormat;

export type Matrix = Tensor | QuantizedTensor;

/** Has its tensor once the checkpoint is loaded. */
export interface Slot<T extends Matrix = Tensor> {
  readonly value: T;
}

interface Stored {
  readonly name: string;
  readonly file: TensorFile;
  readonly entry: FileEntry;
}

type Reader = (stored: Stored, transfer: TransferOptions) => Promise<Matrix>;

/** For rows that are not a multiple of 256 long, the nearest format with blocks of 32. */
const SHORT_BLOCKS = { q8_0: 'q8_0', q4_0: 'q4_0', q4_k: 'q4_0', q6_k: 'q8_0' } as const;

/** float16 has 11 bits down to 2^-14. In a matrix whose largest value is below this, most would have fewer. */
const LEAST_FLOAT16_PEAK = 2 ** -10;

const COMPARED_VALUES = 2 ** 20;

function peakOf(matrix: Tensor): number {
  using largest = matrix.max();
  using least = matrix.min();
  return Math.max(largest.getFloat(), -least.getFloat());
}

/** As stored, but a wide matrix becomes float16 if it fits. */
const readNarrow: Reader = async ({ name, file, entry }, transfer) => {
  if (entry.format || (entry.dtype !== 'float32' && entry.dtype !== 'float64')) {
    return file.read(name, { quantize: 'keep', ...transfer });
  }
  const narrow = await file.read(name, { dtype: 'float16', ...transfer });
  const peak = peakOf(narrow);
  if (peak >= LEAST_FLOAT16_PEAK && peak < Infinity) return narrow;
  narrow.dispose();
  return file.read(name, { dtype: 'float32', signal: transfer.signal });
};

export class Checkpoint {
  readonly #stored = new Map<string, Stored>();
  readonly #wanted = new Map<Stored, { value?: Matrix; read: Reader }>();

  /** @param label The model's, for messages. */
  constructor(
    readonly op: string,
    readonly label: string,
    file: TensorFile,
    readonly weightType?: WeightType,
  ) {
    for (const [name, entry] of file.entries) {
      // The first BERT checkpoints kept TensorFlow's names.
      const modern = name
        .replace(/(?<=LayerNorm\.)gamma$/, 'weight')
        .replace(/(?<=LayerNorm\.)beta$/, 'bias');
      this.#stored.set(modern, { name, file, entry });
    }
  }

  has(name: string): boolean {
    return this.#stored.has(name);
  }

  /** The length of a tensor's first axis. */
  rowsOf(name: string): number {
    return this.#find(name).entry.shape[0] ?? 0;
  }

  /** A large matrix, which is held as the user chose. */
  matrix(name: string, shape: readonly [number, number]): Slot<Matrix> {
    return this.#want(name, shape, (stored, transfer) => this.#readMatrix(stored, transfer));
  }

  /** A vector or a small table, which is held in float32. */
  floats(name: string, shape: readonly number[]): Slot {
    return this.#want(name, shape, ({ name, file }, transfer) =>
      file.read(name, { dtype: 'float32', ...transfer }),
    );
  }

  /** Whether two matrices hold the same values. It reads a band of each at a time. */
  async areEqual(first: string, second: string, signal: AbortSignal | undefined): Promise<boolean> {
    const [a, b] = [this.#find(first), this.#find(second)];
    const [rows, columns] = a.entry.shape;
    if (a.entry.shape.length !== 2 || a.entry.shape.join() !== b.entry.shape.join()) return false;
    const step = Math.ceil(COMPARED_VALUES / columns);
    for (let start = 0; start < rows; start += step) {
      const band = { rows: [start, Math.min(start + step, rows)], dtype: 'float32', signal } as const;
      using ours = await a.file.read(a.name, band);
      using theirs = await b.file.read(b.name, band);
      if (!ours.equals(theirs)) return false;
    }
    return true;
  }

  /** A tensor that nothing asked for, such as a scale, may change what the model computes. */
  refuseUnused(harmless?: RegExp): void {
    const unused = [...this.#stored].filter(
      ([name, stored]) => !this.#wanted.has(stored) && !harmless?.test(name),
    );
    if (unused.length === 0) return;
    const names = listNames(unused.map(([, { name }]) => name));
    throw this.#error(
      'ARGUMENT',
      `has weights that halftensor would not use, so its results could be wrong: ${names}`,
    );
  }

  /** The stored bytes of the tensors that were asked for. */
  get wantedBytes(): number {
    return [...this.#wanted.keys()].reduce((sum, { entry }) => sum + entry.numBytes, 0);
  }

  /** Fills the slots, in the file's order. `own` is given each tensor as soon as it exists. */
  async load(
    own: (tensor: Matrix) => void,
    signal: AbortSignal | undefined,
    report: (bytes: number) => void,
  ) {
    let done = 0;
    for (const stored of this.#stored.values()) {
      const slot = this.#wanted.get(stored);
      if (!slot) continue;
      slot.value = await slot.read(stored, { signal, onProgress: ({ loaded }) => report(done + loaded) });
      own(slot.value);
      done += stored.entry.numBytes;
    }
  }

  #find(name: string): Stored {
    const stored = this.#stored.get(name);
    if (stored) return stored;
    throw this.#error(
      'FORMAT',
      `has no weight ${quote(name)}; it has ${listNames([...this.#stored.keys()])}`,
    );
  }

  #want<T extends Matrix>(name: string, shape: readonly number[], read: Reader): Slot<T> {
    const stored = this.#find(name);
    const { dtype, unsupported, shape: found } = stored.entry;
    if (unsupported || !dtype.includes('float')) {
      throw this.#error('ARGUMENT', `stores ${quote(stored.name)} as ${dtype}, which halftensor cannot run`);
    }
    // GGUF drops a leading axis of 1.
    const significant = (sizes: readonly number[]) =>
      sizes.filter((size, axis) => axis > 0 || size !== 1).join();
    if (significant(found) !== significant(shape)) {
      throw this.#error(
        'FORMAT',
        `has ${quote(stored.name)} of shape [${found}], but its settings need [${shape}]`,
      );
    }
    const reshaping: Reader = async (...request) => {
      using flat = (await read(...request)) as Tensor;
      return flat.reshape(shape);
    };
    const slot = { read: found.length === shape.length ? read : reshaping };
    this.#wanted.set(stored, slot);
    return slot as unknown as Slot<T>;
  }

  async #readMatrix(stored: Stored, transfer: TransferOptions): Promise<Matrix> {
    const { name, file, entry } = stored;
    const type = this.weightType;
    if (type === undefined) return readNarrow(stored, transfer);
    if (isQuantizeFormat(type)) {
      const fits = (format: QuantizeFormat) => entry.shape[1] % BLOCK_FORMATS[format].values === 0;
      const quantize = [type, SHORT_BLOCKS[type]].find(fits);
      return quantize ? file.read(name, { quantize, ...transfer }) : readNarrow(stored, transfer);
    }
    const matrix = await file.read(name, { dtype: type, ...transfer });
    if (type === entry.dtype || peakOf(matrix) < Infinity) return matrix;
    matrix.dispose();
    throw this.#error(
      'ARGUMENT',
      `has values in ${quote(name)} that ${type} cannot hold; choose other weights`,
    );
  }

  #error(code: 'ARGUMENT' | 'FORMAT', text: string): TensorError {
    return new TensorError(code, `${this.op}: ${this.label} ${text}`);
  }
}

function isQuantizeFormat(type: WeightType): type is QuantizeFormat {
  return (QUANTIZE_FORMATS as string[]).includes(type);
}
