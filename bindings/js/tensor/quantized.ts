import { limitArguments } from '../core/arity.js';
import { bytesOf, newBytes } from '../core/arrays.js';
import { BLOCK_FORMATS, type BlockFormat } from '../core/blocks.generated.js';
import { checkChoice, checkOptions, refuse } from '../core/checks.js';
import type { DType } from '../core/dtypes.js';
import { TensorError } from '../core/errors.js';
import type { NativeQuantized } from '../core/exchange.js';
import { core } from '../core/module.js';
import { checkShape } from '../core/native.generated.js';
import { type ShapeLike, readShape } from '../core/partial-shape.js';
import { elementCount } from '../core/sizes.js';
import { Handle, INSPECT } from '../lifetime/handle.js';
import { nativeBlocks, readBlocks, writeBlocks } from './blocks.js';
import { asIndices, borrowing } from './array-arguments.js';
import * as native from './native.generated.js';
import type { Chosen } from './result-types.js';
import { searchWith } from './search.js';
import type { Tensor } from './tensor.js';
import type { Ranked, SearchOptions, Several, TensorLike } from './types.js';

const OWN_CALL = Symbol();

/** What `QuantizedTensor.fromBytes` must know of the bytes. */
export interface QuantizedOptions {
  /** Counted in values. The last size is a multiple of the values in a block. */
  shape: ShapeLike;
  /** The format of the blocks. */
  format: BlockFormat;
}

/**
 * Whether the value is a real one, which `instanceof` alone does not prove.
 * @internal
 */
export let isQuantized: (value: unknown) => value is QuantizedTensor;

/**
 * Wraps one that the core has returned.
 * @internal
 */
export let adoptQuantized: (
  handle: NativeQuantized,
  format: BlockFormat,
  shape: readonly number[],
) => QuantizedTensor;

function receiver(op: string, value: unknown): NativeQuantized {
  return isQuantized(value) ? nativeBlocks(op, value) : refuse(op, 'this', 'a QuantizedTensor', value);
}

/**
 * Values stored in 2 to 8 bits each, in blocks along the last axis that share a scale, as in GGUF files. It never
 * changes. Make one with a tensor's `quantize`, with `load` or from bytes, and pass it to `linear`.
 */
export class QuantizedTensor extends Handle {
  readonly #format: BlockFormat;
  readonly #shape: readonly number[];

  private constructor(key: symbol, handle: NativeQuantized, format: BlockFormat, shape: readonly number[]) {
    if (key !== OWN_CALL)
      throw new TensorError('ARGUMENT', 'QuantizedTensor: use quantize(), load() or fromBytes() to make one');
    super(handle);
    this.#format = format;
    this.#shape = Object.freeze([...shape]);
  }

  static {
    isQuantized = (value): value is QuantizedTensor =>
      typeof value === 'object' && value !== null && #format in value;
    adoptQuantized = (...parts) => new QuantizedTensor(OWN_CALL, ...parts);
    limitArguments(this);
    limitArguments(this.prototype);
  }

  /** A copy of blocks that lie as a GGUF file holds them. */
  static fromBytes(source: ArrayBufferLike | ArrayBufferView, options: QuantizedOptions): QuantizedTensor {
    const op = 'fromBytes';
    core(op);
    const { shape, format } = checkOptions(op, options, ['shape', 'format']) as QuantizedOptions;
    checkChoice(op, 'the format', format, Object.keys(BLOCK_FORMATS));
    const sizes = readShape(op, shape ?? refuse(op, 'the shape option', 'given', shape));
    const bytes = bytesOf(source) ?? refuse(op, 'the source', 'an ArrayBuffer or a view of one', source);
    const block = BLOCK_FORMATS[format];
    const needed = (checkShape(op, sizes) / block.values) * block.bytes;
    // Allocating explains a last axis that is not whole blocks.
    if (sizes.at(-1)! % block.values === 0 && needed !== bytes.length)
      throw new TensorError(
        'SHAPE',
        `${op}: ${format} [${sizes}] takes ${needed} bytes, got ${bytes.length}`,
      );
    const target = allocateQuantized(op, format, sizes);
    writeBlocks(op, target, 0, bytes);
    return target;
  }

  /** The format of the blocks. It still answers after disposal. */
  get format(): BlockFormat {
    return this.#format;
  }

  /** The length of each axis, in values, frozen. It still answers after disposal. */
  get shape(): readonly number[] {
    return this.#shape;
  }

  /** The number of axes, at least 1. */
  get rank(): number {
    return this.#shape.length;
  }

  /** The number of values. */
  get size(): number {
    return elementCount(this.#shape);
  }

  /** The bytes that the blocks take, in the heap and in a file. */
  get numBytes(): number {
    const { values, bytes } = BLOCK_FORMATS[this.#format];
    return (this.size / values) * bytes;
  }

  /** The values as ggml decodes them, which are `float32`. Another `dtype` converts those, as `to` does. */
  dequantize<D extends DType = never>(dtype?: D): Tensor<Chosen<D, 'float32'>> {
    const op = 'dequantize';
    return native.dequantize(op, receiver(op, this), dtype ?? 'float32');
  }

  /** A copy of the blocks, as a GGUF file holds them. */
  toBytes(): Uint8Array<ArrayBuffer> {
    const op = 'toBytes';
    receiver(op, this);
    const bytes = newBytes(op, this.numBytes);
    readBlocks(op, this, 0, bytes);
    return bytes;
  }

  /** As a tensor's `take`, decoding only what it picks. With axis 0, that looks up the rows of an embedding table. */
  take(indices: TensorLike, axis: number): Tensor<'float32'> {
    const op = 'take';
    return borrowing([indices], () => {
      const positions = asIndices(op, indices);
      return native.takeDecoded<'float32'>(op, receiver(op, this), positions, axis);
    });
  }

  /** As a tensor's `search`, and exact over the values that `dequantize` gives. It decodes a few rows at a time. */
  search(queries: TensorLike, k: number, options?: SearchOptions): Several<Ranked<'float32'>> {
    const op = 'search';
    return searchWith(
      op,
      this,
      queries,
      checkOptions(op, options, ['metric', 'mask']),
      (tensor, metric, mask) => native.searchQuantized(op, receiver(op, this), tensor, k, metric, mask),
    );
  }

  /** The shape and the format, for people to read. */
  override toString(): string {
    return `QuantizedTensor(${this.isDisposed ? '<disposed>, ' : ''}shape=[${this.shape}], format=${this.format})`;
  }

  /** @internal */
  [INSPECT](): unknown {
    return isQuantized(this) ? this.toString() : this;
  }

  /**
   * As a tensor's, it also keeps reactive frameworks from wrapping it in a proxy.
   * @internal
   */
  get [Symbol.toStringTag](): string {
    return 'QuantizedTensor';
  }
}

/**
 * The blocks are not initialised.
 * @internal
 */
export function allocateQuantized(
  op: string,
  format: BlockFormat,
  shape: readonly number[],
): QuantizedTensor {
  return adoptQuantized(native.allocateQuantized(op, format, shape), format, shape);
}

/**
 * Another handle on the same blocks.
 * @internal
 */
export function shareQuantized(op: string, blocks: QuantizedTensor): QuantizedTensor {
  return adoptQuantized(native.shareQuantized(op, nativeBlocks(op, blocks)), blocks.format, blocks.shape);
}
