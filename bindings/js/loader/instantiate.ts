import { pages } from '#build';
import { host } from '#host';
import { TensorError } from '../core/errors.js';
import { attachCore } from '../core/native.js';
import { compileBinary } from './binary.js';
import type { LoadedCore } from './host.js';
import type { Settings } from './options.js';

const PAGE_BYTES = 65_536;

/** A shared memory reserves its whole maximum, which phones and 32-bit systems may refuse. */
function createMemory(): { memory: WebAssembly.Memory; limit: number } {
  let cause;
  for (let maximum = pages.maximum; maximum >= pages.initial; maximum /= 2) {
    try {
      const memory = new WebAssembly.Memory({ initial: pages.initial, maximum, shared: true });
      return { memory, limit: maximum * PAGE_BYTES };
    } catch (error) {
      cause = error;
    }
  }
  const message =
    'init: the runtime refuses a shared WebAssembly memory of any size; free some memory and retry';
  throw new TensorError('INIT', message, { cause });
}

/** Starts the core on one thread, and hands it to the rest of the library. */
export async function instantiate({ wasm, maxBytes }: Settings): Promise<LoadedCore> {
  const binary = await compileBinary(wasm);
  const { memory, limit } = createMemory();
  const module = await new Promise<LoadedCore>((resolve, reject) => {
    const created = host.createCore({
      wasmMemory: memory,
      // The glue has no way to hear that this failed.
      instantiateWasm(imports, receive) {
        WebAssembly.instantiate(binary, imports)
          .then((instance) => receive(instance, binary))
          .catch(reject);
      },
    });
    created.then(resolve, reject);
  }).catch((cause: unknown) => {
    throw new TensorError('INIT', `init: the core did not start (${(cause as Error).message})`, { cause });
  });
  module.configureHeap(maxBytes ?? 0, limit);
  attachCore(module, memory);
  return module;
}
