// What a tensor holds, and what each narrow type would do to it.
import * as ht from 'halftensor';
import { count, forEachBlock, numberOf } from './blocks.js';
import type { Job } from './job.js';

const NARROW_TYPES = { float16: 2, bfloat16: 2, float8_e4m3fn: 1, float8_e5m2: 1 } as const;
const BINS = 48;

export interface Distribution {
  min: number;
  max: number;
  counts: number[];
  edges: number[];
}

export interface Statistics {
  size: number;
  nans: number;
  infinities: number;
  /** Of the finite values; absent if there are none. */
  distribution?: Distribution;
  narrowing: ReturnType<Damage['total']>[];
}

/** Adds up, block by block, what storing values in one type costs. */
class Damage {
  readonly #dtype;
  #overflowed = 0;
  #underflowed = 0;
  #worstError = 0;
  #errorNorm = 0;
  #valueNorm = 0;

  constructor(dtype: keyof typeof NARROW_TYPES) {
    this.#dtype = dtype;
  }

  /** `values` is float64, with zeros in place of those that were not finite. */
  add(values: ht.Tensor): void {
    const stored = values.to(this.#dtype).to('float64');
    const fits = stored.isFinite();
    const errors = ht.where(fits, stored.sub(values), 0).abs();
    this.#overflowed += values.size - count(fits);
    this.#underflowed += count(stored.equal(0)) - count(values.equal(0));
    this.#worstError = Math.max(this.#worstError, numberOf(errors.max()));
    this.#errorNorm = Math.hypot(this.#errorNorm, numberOf(errors.norm()));
    this.#valueNorm = Math.hypot(this.#valueNorm, numberOf(ht.where(fits, values, 0).norm()));
  }

  /** The errors are absent if none of the `finite` values fits. */
  total(size: number, finite: number) {
    const errors = { rms: this.#errorNorm / (this.#valueNorm || 1), worst: this.#worstError };
    return {
      dtype: this.#dtype,
      numBytes: size * NARROW_TYPES[this.#dtype],
      errors: finite > this.#overflowed ? errors : undefined,
      overflowed: this.#overflowed,
      underflowed: this.#underflowed,
    };
  }
}

async function distribution(job: Job, tensor: ht.Tensor, min: number, max: number): Promise<Distribution> {
  const counts = new Array<number>(BINS).fill(0);
  let edges: number[] = [];
  await forEachBlock(tensor, job.step('Counting'), (block) => {
    const histogram = block.to('float64').histogram(BINS, { range: [min, max] });
    counts.forEach((_, bin) => (counts[bin] += Number(histogram.counts.getObject(bin))));
    edges = [...histogram.edges.toTypedArray()];
  });
  return { min, max, counts, edges };
}

export async function statistics(job: Job, tensor: ht.Tensor): Promise<Statistics> {
  const damages = (Object.keys(NARROW_TYPES) as (keyof typeof NARROW_TYPES)[]).map(
    (dtype) => new Damage(dtype),
  );
  let [nans, infinities, min, max] = [0, 0, Infinity, -Infinity];
  await forEachBlock(tensor, job.step('Measuring'), (stored) => {
    const block = stored.to('float64');
    const isFinite = block.isFinite();
    nans += count(block.isNaN());
    infinities += count(block.isInf());
    min = Math.min(min, numberOf(ht.where(isFinite, block, Infinity).min()));
    max = Math.max(max, numberOf(ht.where(isFinite, block, -Infinity).max()));
    const values = ht.where(isFinite, block, 0);
    for (const damage of damages) damage.add(values);
  });
  return {
    size: tensor.size,
    nans,
    infinities,
    distribution: min <= max ? await distribution(job, tensor, min, max) : undefined,
    narrowing: damages.map((damage) => damage.total(tensor.size, tensor.size - nans - infinities)),
  };
}
