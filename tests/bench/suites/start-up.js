// Import, initialisation and a first operation, each in a fresh process.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { startTensorflow } from '../peers/tensorflow.js';
import { atLeast, duration, heading, row } from '../table.js';
import { median } from '../timing.js';

const ROUNDS = 11;

const STARTS = {
  async halftensor() {
    const ht = await import('halftensor');
    await ht.init();
    return ht.tensor([1, 2]).add(1).toArray();
  },
  tensorflow: startTensorflow,
};

const chosen = STARTS[process.argv[2]];
if (chosen) {
  const start = performance.now();
  if (String(await chosen()) !== '2,3') throw new Error('the first operation is wrong');
  console.log(performance.now() - start);
} else {
  const measure = (name) => Number(execFileSync(process.execPath, [fileURLToPath(import.meta.url), name]));
  const rounds = Array.from({ length: ROUNDS }, () => Object.keys(STARTS).map(measure));
  const [ours, theirs] = [0, 1].map((index) => median(rounds.map((round) => round[index])));
  heading('Start-up', 'Work', 'halftensor', 'TensorFlow.js', 'Ratio', 'Target');
  row('Import, `init()` and a first `add`', duration(ours), duration(theirs), ...atLeast(theirs / ours, 1));
}
