// What a tensor holds, and what each narrow type would do to it.
import type * as ht from 'halftensor';
import { type Target, TARGETS } from '../../shared/conversion.js';
import type { Job } from '../job.js';
import { forEachBlock } from './blocks.js';
import { Damage, finitePart, type Losses } from './damage.js';
import { type Extremes, type Histogram, histogram } from './histogram.js';

export interface Statistics {
  size: number;
  nans: number;
  infinities: number;
  /** Of the finite values; absent if there are none. */
  distribution?: Extremes & Histogram;
  narrowing: (Losses & { target: Target })[];
}

/** Of some finite values, as they are stored: float64 would round a large int64. */
function widen(extremes: Extremes | undefined, finite: ht.Tensor): Extremes | undefined {
  if (finite.size === 0) return extremes;
  const numbers = finite.dtype === 'bool' ? finite.to('uint8') : finite;
  const [low, high] = [numbers.min(), numbers.max()].map((end) => end.item() as number | bigint);
  const { min, max, isWhole } = extremes ?? { min: low, max: high, isWhole: true };
  return {
    min: low < min ? low : min,
    max: high > max ? high : max,
    isWhole: isWhole && (!numbers.dtype.includes('float') || numbers.equals(numbers.round())),
  };
}

export async function statistics(job: Job, tensor: ht.Tensor): Promise<Statistics> {
  const damages = TARGETS.filter((target) => target !== 'float32').map(
    (target) => new Damage(target, tensor.shape),
  );
  let [nans, infinities] = [0, 0];
  let extremes: Extremes | undefined;
  await forEachBlock(tensor, job.step('Measuring'), (block) => {
    const part = finitePart(block);
    nans += part.nans;
    infinities += part.infinities;
    extremes = widen(extremes, part.nans + part.infinities > 0 ? block.select(part.isFinite) : block);
    for (const damage of damages) damage.add(part);
  });
  return {
    size: tensor.size,
    nans,
    infinities,
    distribution: extremes && { ...extremes, ...(await histogram(job, tensor, extremes)) },
    narrowing: damages.map((damage) => ({ target: damage.target, ...damage.total() })),
  };
}
