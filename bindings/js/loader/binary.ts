// Chooses, fetches and compiles the binary, and explains each way in which that fails.
import { stamp } from '#build';
import { tagOf } from '../core/checks.js';
import { TensorError } from '../core/errors.js';
import type { BinaryName, Host } from './host.js';
import type { CompiledModule, Settings } from './options.js';

const MAGIC = [0x00, 0x61, 0x73, 0x6d];

const REMEDY =
  "Pass init({ wasm }) the location of this package's binary, or import 'halftensor/inline', which holds it";

export const CSP_REMEDY = "Add 'wasm-unsafe-eval' to script-src in the page's Content-Security-Policy";

/** Whether the runtime accepts a module whose one function runs `code`. */
function accepts(...code: number[]): boolean {
  const body = [0, ...code, 0x0b];
  const types = [1, 4, 1, 0x60, 0, 0];
  const functions = [3, 2, 1, 0];
  const bodies = [10, body.length + 2, 1, body.length, ...body];
  return WebAssembly.validate(Uint8Array.of(...MAGIC, 1, 0, 0, 0, ...types, ...functions, ...bodies));
}

/** `i32.const 0`, `i8x16.splat` */
const ZERO_VECTOR = [0x41, 0, 0xfd, 0x0f];
const RELAXED_MADD = [0xfd, 0x85, 0x02];
const DROP = 0x1a;

function bestBinary(): BinaryName {
  if (typeof WebAssembly !== 'object' || !accepts(...ZERO_VECTOR, DROP)) {
    throw new TensorError(
      'INIT',
      'init: this runtime has no WebAssembly SIMD. Use Node 20.12, Safari 16.4 or later, or a current Chrome or Firefox, ' +
        'and no mode that turns WebAssembly off',
    );
  }
  const isRelaxed = accepts(...ZERO_VECTOR, ...ZERO_VECTOR, ...ZERO_VECTOR, ...RELAXED_MADD, DROP);
  return isRelaxed ? 'halftensor-relaxed.wasm' : 'halftensor.wasm';
}

export function failure(problem: string, remedy: string, cause?: unknown): TensorError {
  const detail = cause === undefined ? '' : ` (${(cause as Error).message})`;
  return new TensorError(
    'INIT',
    `init: ${problem}${detail}. ${remedy}`,
    cause === undefined ? {} : { cause },
  );
}

async function readBytes(source: Response | ArrayBuffer | ArrayBufferView): Promise<Uint8Array<ArrayBuffer>> {
  if (ArrayBuffer.isView(source)) {
    return new Uint8Array(source.buffer as ArrayBuffer, source.byteOffset, source.byteLength);
  }
  if (!('ok' in source)) return new Uint8Array(source);
  if (!source.ok) throw new Error(`HTTP ${source.status}`);
  return new Uint8Array(await source.arrayBuffer());
}

interface Binary {
  module: WebAssembly.Module;
  /** What messages call it. */
  label: string;
}

const isCompiled = (wasm: unknown): wasm is CompiledModule => tagOf(wasm) === 'WebAssembly.Module';

async function compile(
  host: Host,
  wasm: Exclude<Settings['wasm'], CompiledModule>,
  name: BinaryName,
): Promise<Binary> {
  let label = wasm === undefined ? name : 'the given binary';
  let bytes;
  try {
    const source = typeof wasm === 'string' && wasm.endsWith('/') ? wasm + name : (wasm ?? host.locate(name));
    if (typeof source === 'string' && !source.startsWith('data:')) label = source;
    bytes = await readBytes(typeof source === 'string' ? await host.read(source) : source);
  } catch (error) {
    throw failure(`cannot read ${label}`, REMEDY, error);
  }

  if (!MAGIC.every((byte, index) => bytes[index] === byte)) {
    const isHtml = /^\s*</.test(new TextDecoder().decode(bytes.slice(0, 64)));
    throw failure(`${label} is ${isHtml ? 'an HTML page, ' : ''}not WebAssembly`, REMEDY);
  }

  const module = await WebAssembly.compile(bytes).catch((error: unknown) => {
    const remedy = WebAssembly.validate(bytes)
      ? `${CSP_REMEDY}, or on a server that forbids compiling, pass init({ wasm }) a WebAssembly.Module`
      : `The file is damaged or too new for this runtime, which needs ${name}`;
    throw failure(`cannot compile ${label}`, remedy, error);
  });
  return { module, label };
}

/** The compiled binary, known to belong to this build of the JavaScript. */
export async function loadBinary(host: Host, wasm: Settings['wasm']): Promise<WebAssembly.Module> {
  const name = bestBinary();
  const { module, label } = isCompiled(wasm)
    ? { module: wasm, label: 'the given module' }
    : await compile(host, wasm, name);

  const [section] = WebAssembly.Module.customSections(module, 'halftensor');
  const found = section && new TextDecoder().decode(section);
  if (found !== stamp) {
    const problem = found
      ? `is from halftensor ${found}, but the JavaScript is ${stamp}`
      : "is not halftensor's";
    throw failure(
      `${label} ${problem}`,
      `Use the ${name} of the installed package, and clear any cached copy`,
    );
  }
  return module;
}
