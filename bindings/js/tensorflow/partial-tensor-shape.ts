import { limitArguments, refuseSurplus } from '../core/arity.js';
import { checkInteger } from '../core/checks.js';
import { MAX_PARTIAL_RANK } from '../core/constants.generated.js';
import { TensorError } from '../core/errors.js';
import { core } from '../core/module.js';
import * as native from '../core/native.generated.js';
import {
  type PartialShapeLike,
  areCompatible,
  checkPartialShape,
  formatPartialShape,
} from '../core/partial-shape.js';
import { decodeShapeProto, encodeShapeProto } from '../interop/shape-proto.js';
import { INSPECT } from '../lifetime/handle.js';

type Sizes = readonly number[];

function knownSizes(op: string, { dimSizes }: PartialTensorShape): Sizes {
  if (dimSizes) return dimSizes;
  throw new TensorError('SHAPE', `${op}: needs a shape of known rank, got <unknown>`);
}

/** Replaces `count` sizes from dimension `d` on. */
function splice(op: string, shape: PartialTensorShape, d: number, count: number, inserted: unknown) {
  const sizes = checkPartialShape(op, inserted)!;
  checkInteger(op, 'the dimension', d);
  return new PartialTensorShape(native.spliceShape(op, knownSizes(op, shape), d, d + count, sizes));
}

function append(op: string, shape: PartialTensorShape, tail: unknown): PartialTensorShape {
  const sizes = checkPartialShape(op, tail);
  return sizes && shape.dimSizes ? splice(op, shape, shape.rank, 0, sizes) : new PartialTensorShape();
}

/**
 * A shape whose rank, or any of whose sizes, may be unknown, after TensorFlow's class. It is an immutable value
 * that needs no disposal. It has at most 254 sizes, and the positive ones multiply to at most 2^63 - 1.
 */
export class PartialTensorShape implements Iterable<number> {
  /** The sizes, frozen, with -1 for an unknown one; `null` if the rank is unknown. */
  readonly dimSizes: readonly number[] | null;

  /** -1 or `null` is an unknown size. With no sizes at all the rank is unknown; `[]` is a scalar. */
  constructor(sizes: PartialShapeLike | null = null) {
    refuseSurplus('PartialTensorShape', arguments, 1);
    this.dimSizes = sizes === null ? null : Object.freeze(checkPartialShape('PartialTensorShape', sizes));
    Object.freeze(this);
  }

  /** The most sizes that a shape may have. */
  static readonly maxDimensions: number = MAX_PARTIAL_RANK;

  /** Whether the constructor would take these sizes. */
  static isValid(sizes: unknown): boolean {
    core('isValid');
    try {
      new PartialTensorShape(sizes as PartialShapeLike);
      return true;
    } catch (error) {
      if (error instanceof TensorError) return false;
      throw error;
    }
  }

  /** Reads a serialised `TensorShapeProto`. The names of its dimensions are dropped. */
  static fromProto(bytes: ArrayBufferLike | ArrayBufferView): PartialTensorShape {
    const sizes = decodeShapeProto('fromProto', bytes);
    return new PartialTensorShape(sizes && checkPartialShape('fromProto', sizes));
  }

  /** The number of sizes, or -1 if that is unknown. */
  get rank(): number {
    return this.dimSizes?.length ?? -1;
  }

  /** Whether the rank is unknown. */
  get unknownRank(): boolean {
    return !this.dimSizes;
  }

  /** Whether the rank and every size are known. */
  get isFullyDefined(): boolean {
    return this.dimSizes?.includes(-1) === false;
  }

  /** The product of the sizes, or -1 if any is unknown, even beside a 0. Above 2^53 - 1 it throws `SHAPE`. */
  get numElements(): number {
    const op = 'numElements';
    if (!this.dimSizes) return -1;
    const count = native.checkPartialShape(op, this.dimSizes);
    if (Number.isSafeInteger(count)) return count;
    throw new TensorError('SHAPE', `${op}: the sizes of ${this} multiply to more than 2^53 - 1`);
  }

  /** The size of dimension `d`, counted from 0; -1 if it or the rank is unknown. */
  dimSize(d: number): number {
    checkInteger('dimSize', 'the dimension', d);
    const size = this.dimSizes ? this.dimSizes[d] : -1;
    if (size !== undefined) return size;
    throw new TensorError('INDEX', `dimSize: dimension ${d} is out of range for shape ${this}`);
  }

  /** Whether some tensor could have both shapes. */
  isCompatibleWith(other: PartialShapeLike): boolean {
    const op = 'isCompatibleWith';
    return areCompatible(op, this.dimSizes, checkPartialShape(op, other));
  }

  /** Whether both say the same: an unknown matches only an unknown. */
  isIdenticalTo(other: PartialShapeLike): boolean {
    return formatPartialShape(checkPartialShape('isIdenticalTo', other)) === this.toString();
  }

  /** All that the two shapes know together. It throws `SHAPE` unless they are compatible. */
  mergeWith(other: PartialShapeLike): PartialTensorShape {
    const op = 'mergeWith';
    const sizes = checkPartialShape(op, other);
    if (!sizes || !this.dimSizes) return new PartialTensorShape(sizes ?? this);
    return new PartialTensorShape(native.mergeShapes(op, this.dimSizes, sizes));
  }

  /** This shape followed by one size or by a shape. If either rank is unknown, so is the result's. */
  concatenate(sizeOrShape: number | null | PartialShapeLike): PartialTensorShape {
    const isSize = sizeOrShape === null || typeof sizeOrShape !== 'object';
    return append('concatenate', this, isSize ? [sizeOrShape] : sizeOrShape);
  }

  /** This shape followed by one size. */
  addDim(size: number | null): PartialTensorShape {
    return append('addDim', this, [size]);
  }

  /** This shape followed by another. */
  appendShape(shape: PartialShapeLike): PartialTensorShape {
    return append('appendShape', this, shape);
  }

  /** This shape with a size inserted before dimension `d`, which may equal the rank. The rank must be known. */
  insertDim(d: number, size: number | null): PartialTensorShape {
    return splice('insertDim', this, d, 0, [size]);
  }

  /** This shape with another size for dimension `d`. The rank must be known. */
  setDim(d: number, size: number | null): PartialTensorShape {
    return splice('setDim', this, d, 1, [size]);
  }

  /** This shape without dimension `d`. An unknown rank stays so. */
  removeDim(d: number): PartialTensorShape {
    const op = 'removeDim';
    if (this.dimSizes) return splice(op, this, d, 1, []);
    if (checkInteger(op, 'the dimension', d) >= 0) return new PartialTensorShape();
    throw new TensorError('INDEX', `${op}: dimension ${d} is out of range for any shape`);
  }

  /**
   * This shape without the dimensions from `begin` up to but excluding `end`. As in TensorFlow, and unlike in
   * Python, the bound -1 is the end itself. An unknown rank stays so.
   */
  removeDimRange(begin: number, end: number): PartialTensorShape {
    const op = 'removeDimRange';
    for (const bound of [begin, end]) checkInteger(op, 'a bound', bound);
    if (!this.dimSizes) return new PartialTensorShape();
    return new PartialTensorShape(native.removeSizes(op, this.dimSizes, begin, end));
  }

  /** This shape without its last `count` dimensions. The rank must be known. */
  removeLastDims(count: number): PartialTensorShape {
    const op = 'removeLastDims';
    const kept = knownSizes(op, this).length - checkInteger(op, 'the count', count);
    if (kept >= 0 && count >= 0) return splice(op, this, kept, count, []);
    throw new TensorError('INDEX', `${op}: cannot remove ${count} dimensions from ${this}`);
  }

  /** The sizes in a new array if all are known, and else `null`. */
  asTensorShape(): number[] | null {
    return this.isFullyDefined ? [...this] : null;
  }

  /** A serialised `TensorShapeProto`. */
  asProto(): Uint8Array<ArrayBuffer> {
    return encodeShapeProto(this.dimSizes);
  }

  /** As TensorFlow prints it: `[2,?,3]`, or `<unknown>`. */
  toString(): string {
    return formatPartialShape(this.dimSizes);
  }

  /** The sizes in order; none if the rank is unknown. */
  [Symbol.iterator](): Iterator<number> {
    return (this.dimSizes ?? []).values();
  }

  /** @internal */
  [INSPECT](): string {
    return `PartialTensorShape ${this}`;
  }
}

limitArguments(PartialTensorShape);
limitArguments(PartialTensorShape.prototype);
