import type * as ht from 'halftensor';
import { formatApart, formatCount, formatExact } from '../../shared/format.js';
import type { Job } from '../job.js';
import { forEachBlock } from './blocks.js';

const MOST_BINS = 48;

export interface Extremes {
  min: number | bigint;
  max: number | bigint;
  /** Whether every value is an integer, in whatever dtype. */
  isWhole: boolean;
}

export interface Histogram {
  /** `label` goes on the axis, and `range` says what the bin holds. */
  bins: { label: string; range: string; count: number }[];
}

interface Binning {
  names: { label: string; range: string }[];
  count(block: ht.Tensor): ht.Tensor;
}

/** Each bin takes the same number of integers. Otherwise some would stand taller only for holding one more. */
function wholeBins(min: bigint, max: bigint): Binning {
  const width = (max - min) / BigInt(MOST_BINS) + 1n;
  const length = Number((max - min) / width) + 1;
  const names = Array.from({ length }, (_, bin) => {
    const first = min + BigInt(bin) * width;
    const label = formatCount(first);
    return { label, range: width > 1n ? `${label} to ${formatCount(first + width - 1n)}` : label };
  });
  return {
    names,
    count(block) {
      const offsets = block.dtype.endsWith('int64') ? block.sub(min) : block.to('float64').sub(Number(min));
      return offsets.to('float64').histogram(length, { range: [0, length * Number(width)] }).counts;
    },
  };
}

function equalBins(min: number, max: number): Binning {
  if (min === max) {
    const label = formatExact(min);
    return { names: [{ label, range: label }], count: (block) => block.isFinite().sum().reshape([1]) };
  }
  const width = max / MOST_BINS - min / MOST_BINS;
  const at = (bin: number) => formatApart(min * (1 - bin / MOST_BINS) + max * (bin / MOST_BINS), width);
  return {
    names: Array.from({ length: MOST_BINS }, (_, bin) => ({
      label: at(bin + 0.5),
      range: `${at(bin)} to ${at(bin + 1)}`,
    })),
    count: (block) => block.to('float64').histogram(MOST_BINS, { range: [min, max] }).counts,
  };
}

export async function histogram(
  job: Job,
  tensor: ht.Tensor,
  { min, max, isWhole }: Extremes,
): Promise<Histogram> {
  const isCountable = isWhole && Number(max) - Number(min) < 2 ** 52;
  const binning = isCountable ? wholeBins(BigInt(min), BigInt(max)) : equalBins(Number(min), Number(max));
  const bins = binning.names.map((name) => ({ ...name, count: 0 }));
  await forEachBlock(tensor, job.step('Counting'), (block) => {
    const counts = binning.count(block).to('float64').toTypedArray();
    bins.forEach((bin, place) => (bin.count += counts[place]));
  });
  return { bins };
}
