import { refuseSurplus } from '../core/arity.js';
import { TensorError } from '../core/errors.js';
import * as native from '../core/native.generated.js';
import { currentHost } from './host.js';
import { instantiate } from './instantiate.js';
import { type InitOptions, type Settings, findConflict, readOptions } from './options.js';
import { startWorkers } from './workers.js';

export type { InitOptions, WasmSource } from './options.js';

/** What the loaded core really uses. */
export interface Features {
  /** WebAssembly SIMD. Always true, since `init` fails without it. */
  simd: boolean;
  /** Whether the binary with fused multiply-add was loaded. */
  relaxedSimd: boolean;
  /** The calling thread plus the workers that have joined so far. */
  threads: number;
}

let first: { settings: Settings; ready: Promise<void> } | undefined;

async function start(settings: Settings): Promise<void> {
  const host = currentHost();
  const module = await instantiate(host, settings);
  await startWorkers(host, module, settings.threads);
}

/**
 * Loads the WebAssembly core. Await it once before anything else.
 *
 * It is safe to call again or concurrently, and to retry after a failure. A later call without options joins
 * the first; one that asks for other options is an `INIT` error.
 */
export async function init(options?: InitOptions): Promise<void> {
  refuseSurplus('init', arguments, 1);
  const settings = readOptions(options);
  if (first) {
    const conflict = findConflict(first.settings, settings);
    if (conflict) {
      throw new TensorError(
        'INIT',
        `init: already called with ${conflict}; pass options to the first call only`,
      );
    }
    return first.ready;
  }
  first = { settings, ready: start(settings) };
  try {
    await first.ready;
  } catch (error) {
    first = undefined;
    throw error;
  }
}

/** The instruction sets and the number of threads in use now. */
export function features(): Features {
  const op = 'features';
  refuseSurplus(op, arguments, 0);
  return { simd: true, relaxedSimd: native.hasRelaxedSimd(op), threads: native.threadCount(op) };
}
