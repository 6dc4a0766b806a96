// Runs before each test file, in its realm, and applies the target that scripts/test.js chose.
import { subscribe, unsubscribe } from 'node:diagnostics_channel';

const { HALFTENSOR_BINARY: binary, HALFTENSOR_THREADS: threads = '1' } = process.env;

if (binary === 'simd') await import('./without-relaxed-simd.js');

// Each file has a heap of its own, which its workers would keep until Jest ends.
const workers = [];
const remember = ({ worker }) => workers.push(worker);
subscribe('worker_threads', remember);
afterAll(async () => {
  unsubscribe('worker_threads', remember);
  await Promise.all(workers.map((worker) => worker.terminate()));
});

// The portable tests call `init()` without options, and so join this call.
if (/[\\/]tests[\\/]api[\\/]/.test(expect.getState().testPath)) {
  const ht = await import('halftensor');
  await ht.init({ threads: Number(threads) });
  expect(ht.features()).toMatchObject({
    threads: Number(threads),
    ...(binary && { relaxedSimd: binary === 'relaxed' }),
  });
}
