import { pages } from '#build';
import { openExchange } from '../core/exchange.js';
import { attachCore } from '../core/module.js';
import * as native from '../core/native.generated.js';
import { CSP_REMEDY, failure, loadBinary } from './binary.js';
import type { Host, LoadedCore } from './host.js';
import type { Settings } from './options.js';

const PAGE_BYTES = 65_536;
const MEMORY_REMEDY = 'Free some memory, then call init() again';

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
  throw failure('the runtime refuses a shared WebAssembly memory of any size', MEMORY_REMEDY, cause);
}

/** Starts the core on one thread, and hands it to the rest of the library. */
export async function instantiate(host: Host, { wasm, maxBytes }: Settings): Promise<LoadedCore> {
  const binary = await loadBinary(host, wasm);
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
    // WebKit applies a page's CSP here, where other engines do when compiling.
    const remedy = cause instanceof WebAssembly.CompileError ? CSP_REMEDY : MEMORY_REMEDY;
    throw failure('cannot start the core', remedy, cause);
  });
  attachCore(module, memory);
  openExchange();
  native.configureHeap('init', maxBytes ?? 0, limit);
  return module;
}
