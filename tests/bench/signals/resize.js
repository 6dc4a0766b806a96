// A photograph's worth of RGBA pixels to 224 x 224. Every entrant starts from the same bytes, and copies them in.
import * as ht from 'halftensor';
import { inNewProcess } from '../processes.js';
import { timeInTurns } from '../timing.js';
import { resizers } from '../peers/resizers.js';

const SIDE = 224;

/** Waves that survive the shrinking, under noise that must be averaged away. */
function photograph(width, height) {
  const data = ht.scope(() => {
    const wave = (length, shape) => ht.linspace(0, 20, length).reshape(shape);
    const waves = wave(height, [-1, 1, 1])
      .add(wave(width, [-1, 1]))
      .add(ht.arange(4))
      .sin()
      .mul(60);
    const noise = ht
      .rand([1009], { seed: 1 })
      .mul(100)
      .tile(Math.ceil(waves.size / 1009));
    const pixels = waves
      .add(noise.narrow(0, 0, waves.size).reshape(waves.shape))
      .add(70)
      .to('uint8');
    pixels.slice('...', 3).fill(255);
    return pixels.toBytes();
  });
  return { data, width, height };
}

const shrink = (planes) => planes.resize([SIDE, SIDE], { mode: 'bicubic', antialias: true });

export async function raceHere({ name, size: [width, height], target }) {
  await ht.init({ threads: 1 });
  const image = photograph(width, height);
  const ours = () =>
    ht.scope(() =>
      shrink(ht.fromImageData(image).transpose([2, 0, 1]))
        .transpose([1, 2, 0])
        .toBytes(),
    );
  const expected = ours();
  const ways = await resizers(image, SIDE);
  for (const { peer, run } of ways) {
    // Their filters differ a little.
    const values = await run();
    const error = expected.reduce((sum, value, i) => sum + Math.abs(value - values[i]), 0) / expected.length;
    if (!(error < 2)) throw new Error(`${peer} is off by ${error} levels on ${name}`);
  }
  const [time, ...times] = await timeInTurns([ours, ...ways.map(({ run }) => run)]);
  return { name, target, time, peers: ways.map(({ peer }, i) => ({ peer, time: times[i] })) };
}

/** How much a new heap grows during the resize. It grows in steps, so this is a bound. */
export async function measureScratch() {
  await ht.init({ threads: 1 });
  const planes = ht.zeros([3000, 4000, 4], { dtype: 'uint8' }).transpose([2, 0, 1]);
  const before = ht.memory().physicalBytes;
  shrink(planes);
  const { physicalBytes, totalBytes } = ht.memory();
  return { grown: physicalBytes - before, beyondTensors: physicalBytes - totalBytes };
}

/** wasm-vips needs the global `Worker`, which the other races hide from jax-js. */
export const raceResize = (name, size, target) =>
  inNewProcess(import.meta.url, 'raceHere', { name, size, target });

export const scratchOfResize = () => inNewProcess(import.meta.url, 'measureScratch', null);
