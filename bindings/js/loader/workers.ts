// The only file that uses `PThread`, which is internal to Emscripten.
import * as native from '../core/native.generated.js';
import type { Host, LoadedCore } from './host.js';

const MAX_DEFAULT_THREADS = 8;
const WAIT_MILLISECONDS = 5000;

/** Settles when the worker has joined the pool or failed. It may do neither. */
async function addWorker(host: Host, module: LoadedCore): Promise<void> {
  const worker = host.createWorker();
  const loaded = module.PThread.loadWasmModuleToWorker(worker);
  // Only now, since the listeners that the glue has just added would hold Node open again.
  worker.unref?.();

  const reportCrash = worker.onerror ?? null;
  try {
    await new Promise((resolve, reject) => {
      loaded.then(resolve, reject);
      worker.onerror = (event) => {
        // Left alone, a browser reports it as an uncaught error of the page. Node passes a plain Error.
        event.preventDefault?.();
        reject(new Error(event.message));
      };
    });
  } catch {
    worker.terminate();
    return;
  }
  worker.onerror = reportCrash;

  // The new thread takes the worker from this list.
  module.PThread.unusedWorkers.push(worker);
  if (!native.startWorker('init')) module.PThread.unusedWorkers.pop()?.terminate();
}

/**
 * Brings the pool up to `threads`, as far as the host allows. Only an explicit count is waited for.
 * A worker that is late is not given up: its answer may merely be queued behind the caller's own work.
 */
export async function startWorkers(
  host: Host,
  module: LoadedCore,
  threads: number | undefined,
): Promise<void> {
  const cores = host.sharingCores();
  if (cores === 0) return;
  const length = (threads ?? Math.min(cores, MAX_DEFAULT_THREADS)) - 1;
  const settled = Promise.allSettled(Array.from({ length }, () => addWorker(host, module)));
  if (threads === undefined) return;

  let timer;
  await Promise.race([settled, new Promise((resolve) => (timer = setTimeout(resolve, WAIT_MILLISECONDS)))]);
  clearTimeout(timer);
}
