import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import lockfile from 'proper-lockfile';
import { announce } from './process.js';

/**
 * Runs `work` once no other process is writing to `folder`. The lock of a killed process lapses by itself.
 * @template T
 * @param {string} folder
 * @param {() => Promise<T>} work Must leave the event loop free, which keeps the lock fresh.
 */
export async function exclusively(folder, work) {
  mkdirSync(dirname(folder), { recursive: true });
  const release = await lockfile.lock(folder, {
    realpath: false,
    retries: { retries: 20_000, factor: 1, minTimeout: 200 },
    onCompromised() {
      announce(`another process took over ${folder} while this one was suspended; run the command again`);
      process.exit(1);
    },
  });
  try {
    return await work();
  } finally {
    await release();
  }
}
