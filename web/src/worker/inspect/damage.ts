// What storing a tensor in another type would cost.
import * as ht from 'halftensor';
import { BLOCK_VALUES, hasWholeBlocks, isBlockFormat, type Target } from '../../shared/conversion.js';
import { count, numberOf } from './blocks.js';

/** A block of a tensor as float64, with zeros in place of the values that are not finite. */
export function finitePart(stored: ht.Tensor) {
  const block = stored.to('float64');
  const isFinite = block.isFinite();
  const others = block.size - count(isFinite);
  const nans = others > 0 ? count(block.isNaN()) : 0;
  const values = others > 0 ? ht.where(isFinite, block, 0) : block;
  return { values, isFinite, nans, infinities: others - nans };
}

export interface Losses {
  /** Why the type cannot hold the tensor at all, if so. */
  refusal?: string;
  /** Over the values that stay finite; absent if none does. */
  errors?: { rms: number; worst: number };
  overflowed: number;
  underflowed: number;
  /** Infinities that become NaN. */
  lostInfinities: number;
}

/** Adds the losses up, block by block. */
export class Damage {
  readonly #losses: Losses = { overflowed: 0, underflowed: 0, lostInfinities: 0 };
  #fitting = 0;
  #worstError = 0;
  #errorNorm = 0;
  #valueNorm = 0;

  constructor(
    readonly target: Target,
    shape: readonly number[],
  ) {
    if (isBlockFormat(target) && !hasWholeBlocks(shape))
      this.#losses.refusal = `its rows are not whole blocks of ${BLOCK_VALUES}`;
  }

  add({ values, nans, infinities }: ReturnType<typeof finitePart>): void {
    const losses = this.#losses;
    if (isBlockFormat(this.target) && nans + infinities > 0) losses.refusal ??= 'it holds NaN or infinity';
    const stored = losses.refusal ? undefined : this.#stored(values)?.to('float64');
    if (!stored) return;
    const fits = stored.isFinite();
    const overflowed = values.size - count(fits);
    const fitting = (all: ht.Tensor) => (overflowed > 0 ? ht.where(fits, all, 0) : all);
    const errors = fitting(stored.sub(values)).abs();
    losses.overflowed += overflowed;
    losses.underflowed += count(stored.equal(0)) - count(values.equal(0));
    if (this.target === 'float8_e4m3fn') losses.lostInfinities += infinities;
    this.#fitting += values.size - overflowed - nans - infinities;
    this.#worstError = Math.max(this.#worstError, numberOf(errors.max()));
    this.#errorNorm = Math.hypot(this.#errorNorm, numberOf(errors.norm()));
    this.#valueNorm = Math.hypot(this.#valueNorm, numberOf(fitting(values).norm()));
  }

  total(): Losses {
    const errors = { rms: this.#errorNorm / (this.#valueNorm || 1), worst: this.#worstError };
    return { ...this.#losses, errors: this.#fitting > 0 ? errors : undefined };
  }

  #stored(values: ht.Tensor): ht.Tensor | undefined {
    if (!isBlockFormat(this.target)) return values.to(this.target);
    try {
      return values.quantize(this.target).dequantize();
    } catch (error) {
      if (!(error instanceof ht.TensorError) || error.code !== 'ARGUMENT') throw error;
      this.#losses.refusal = 'it has values too large for a float16 scale';
      return undefined;
    }
  }
}
