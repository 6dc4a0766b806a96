// Times the library against plain JavaScript on the same work.
import * as ht from 'halftensor';
import { type Work, WORKS } from '../../shared/race-works.js';
import type { Job } from '../job.js';
import { time } from '../timing.js';
import * as rivals from './rivals.js';

const VALUES = 4_000_000;
const [ROWS, COLUMNS, NEAREST] = [100_000, 384, 10];
const ROWS_PER_STEP = 2000;
const ROUNDS = 7;

/** One piece of work's best times, in milliseconds. */
export interface Heat {
  work: Work;
  ours: number;
  theirs: number;
  rival: string;
}

/** Times one piece of work, and adds it to `heats`. */
async function runHeat<Input>(
  job: Job,
  heats: Heat[],
  work: Work,
  ours: () => ht.Tensor,
  input: Input,
  theirs: rivals.Rivals<Input, ArrayBufferView>,
): Promise<void> {
  for (const [rival, run] of Object.entries(theirs)) {
    const agree = ht.scope(() => {
      const result = ours();
      return result.equals(ht.fromBytes(run(input), { shape: result.shape, dtype: result.dtype }));
    });
    if (!agree) throw new Error(`halftensor and ${rival} disagree on ${work}.`);
  }
  const heat = { work, ours: Infinity, theirs: Infinity, rival: '' };
  for (let round = 0; round < ROUNDS; round++) {
    const fraction = (heats.length + round / ROUNDS) / WORKS.length;
    await job.checkpoint({ step: `Timing ${work}`, fraction, partial: heats });
    heat.ours = Math.min(
      heat.ours,
      time(() => ht.scope(() => void ours())),
    );
    for (const [rival, run] of Object.entries(theirs)) {
      const elapsed = time(() => run(input));
      if (elapsed < heat.theirs) Object.assign(heat, { theirs: elapsed, rival });
    }
  }
  heats.push(heat);
}

async function raceConversion(
  job: Job,
  heats: Heat[],
  dtype: 'float16' | 'bfloat16',
  narrowers: rivals.Rivals<Float32Array, Uint16Array>,
  wideners: rivals.Rivals<Uint16Array, Float32Array>,
): Promise<void> {
  const [wide, narrow] = ht.scope(() => {
    const values = ht.randn([VALUES], { seed: 1 });
    return [values, values.to(dtype)];
  });
  try {
    const bits = new Uint16Array(narrow.toBytes().buffer);
    await runHeat(job, heats, `float32 to ${dtype}`, () => wide.to(dtype), wide.toTypedArray(), narrowers);
    await runHeat(job, heats, `${dtype} to float32`, () => narrow.to('float32'), bits, wideners);
  } finally {
    wide.dispose();
    narrow.dispose();
  }
}

async function raceSearch(job: Job, heats: Heat[]): Promise<void> {
  const table = ht.zeros([ROWS, COLUMNS], { dtype: 'bfloat16' });
  try {
    for (let start = 0; start < ROWS; start += ROWS_PER_STEP) {
      await job.checkpoint({ step: 'Generating vectors', fraction: start / ROWS, partial: heats });
      ht.scope(() => {
        const made = ht.randn([ROWS_PER_STEP, COLUMNS], { seed: start }).normalize();
        table.narrow(0, start, ROWS_PER_STEP).copyFrom(made);
      });
    }
    const rows = table.toTypedArray() as Float32Array;
    const query = rows.slice(0, COLUMNS);
    await runHeat(job, heats, 'search of bfloat16', () => table.search(table.get(0), NEAREST).indices, rows, {
      'a Float32Array loop': (input) => rivals.nearestRows(input, query, NEAREST),
    });
  } finally {
    table.dispose();
  }
}

export async function race(job: Job) {
  const heats: Heat[] = [];
  await raceConversion(job, heats, 'float16', rivals.toFloat16, rivals.fromFloat16);
  await raceConversion(job, heats, 'bfloat16', rivals.toBfloat16, rivals.fromBfloat16);
  await raceSearch(job, heats);
  return { heats, rounds: ROUNDS, threads: ht.features().threads };
}
