import { readFileSync } from 'node:fs';
import * as ht from 'halftensor';
import { currentNode, oldestNode } from '../../../scripts/lib/toolchain.js';
import { inNode } from '../../support/child.js';
import { serve } from '../../support/server.js';

const folder = process.env.HALFTENSOR_SANITIZED ? 'build/sanitized/dist/' : 'dist/';
const binary = readFileSync(`${folder}halftensor.wasm`);

const failure = (code, message) => ({ name: 'TensorError', code, message: expect.stringMatching(message) });

// These share one instance, which stays unloaded until the last of them.
describe('failures, then a retry', () => {
  test('a call before init says to call it', () => {
    expect(() => ht.features()).toThrow(expect.objectContaining(failure('INIT', /^features: .*init\(\)/)));
  });

  test.each([
    [{ threads: 0 }, /threads must be an integer from 1 to 64, got 0/],
    [{ threads: 1.5 }, /threads/],
    [{ threads: '2' }, /threads/],
    [{ threads: 65 }, /threads/],
    [{ maxBytes: 0 }, /maxBytes must be above 0/],
    [{ maxBytes: -1 }, /^init: /],
    [{ maxBytes: 'plenty' }, /plenty/],
    [{ wasm: 7 }, /wasm must be/],
    [{ wasm: null }, /wasm must be/],
    [{ thread: 2 }, /thread/],
    [4, /^init: /],
  ])('init(%j) is refused', async (options, message) => {
    await expect(ht.init(options)).rejects.toMatchObject(failure('ARGUMENT', message));
  });

  const otherVersion = Buffer.from(binary);
  otherVersion.write('9', binary.lastIndexOf('halftensor') + 'halftensor'.length);

  test.each([
    ['a missing file', 'no/such.wasm', /cannot read no\/such\.wasm .*ENOENT.*init\(\{ wasm \}\)/],
    ['an HTTP error', new Response('', { status: 404 }), /HTTP 404.*halftensor\/inline/],
    ['a web page', new Response('\n<!doctype html>'), /an HTML page, not WebAssembly/],
    ['an empty file', new ArrayBuffer(0), /not WebAssembly/],
    ['a truncated binary', binary.subarray(0, 5000), /damaged/],
    ["another program's binary", binary.subarray(0, 8), /is not halftensor's/],
    [
      "another program's module",
      new WebAssembly.Module(binary.subarray(0, 8)),
      /given module is not halftensor's/,
    ],
    [
      'a module of another version',
      new WebAssembly.Module(otherVersion),
      /given module is from halftensor 9\./,
    ],
    ['a binary of another version', otherVersion, /is from halftensor 9\..*but the JavaScript is.*installed/],
  ])('%s is named as the cause', async (_, wasm, message) => {
    await expect(ht.init({ wasm })).rejects.toMatchObject(failure('INIT', message));
  });

  test('a call that joined a failing one fails with it', async () => {
    const [first, second] = await Promise.allSettled([ht.init({ wasm: 'no/such.wasm' }), ht.init()]);
    expect(first.reason.code).toBe('INIT');
    expect(second.reason).toBe(first.reason);
  });

  test('a retry works, and concurrent calls share it', async () => {
    await Promise.all([ht.init({ threads: 2, maxBytes: '1m' }), ht.init(), ht.init({ maxBytes: 1 << 20 })]);
    expect(ht.features()).toMatchObject({ simd: true, threads: 2 });
    expect(ht.memory().maxBytes).toBe(1 << 20);
    expect(() => ht.zeros([1 << 20])).toThrow(expect.objectContaining({ code: 'OUT_OF_MEMORY' }));
  });

  test('a later call keeps the heap, and may not change an option', async () => {
    const tensor = ht.tensor([1, 2]);
    await ht.init({});
    await expect(ht.init({ threads: 3 })).rejects.toMatchObject(failure('INIT', /threads 2.*become 3/));
    await expect(ht.init({ wasm: binary })).rejects.toMatchObject(failure('INIT', /wasm left out/));
    await ht.init();
    expect(tensor.toArray()).toEqual([1, 2]);
  });
});

describe('the choice of binary', () => {
  const usesRelaxed = async (ht, wasm) => {
    await ht.init({ wasm, threads: 1 });
    return ht.features().relaxedSimd;
  };
  const isUnforced = !process.env.HALFTENSOR_SANITIZED && process.env.HALFTENSOR_BINARY !== 'simd';

  test('Node 20 gets SIMD128, and a current Node relaxed SIMD', async () => {
    expect(await inNode(usesRelaxed, { node: oldestNode() })).toBe(false);
    const node = currentNode();
    expect(await inNode(usesRelaxed, { node })).toBe(isUnforced || node !== process.execPath);
  });

  test('a URL that ends in a slash is a folder to choose from', async () => {
    const server = await serve();
    try {
      expect(await inNode(usesRelaxed, { input: server.url + folder })).toBe(await inNode(usesRelaxed));
    } finally {
      await server.close();
    }
  });

  test.each(['path', 'URL', 'Buffer', 'ArrayBuffer', 'Response', 'Module'])(
    'wasm may be a %s',
    async (form) => {
      const work = async (ht, { form, path }) => {
        const bytes = (await import('node:fs')).readFileSync(path);
        const forms = {
          path,
          URL: (await import('node:url')).pathToFileURL(path),
          Buffer: Buffer.concat([Buffer.of(1), bytes]).subarray(1),
          ArrayBuffer: new Uint8Array(bytes).buffer,
          Response: new Response(bytes),
          Module: new WebAssembly.Module(bytes),
        };
        await ht.init({ wasm: forms[form], threads: 2 });
        return ht.features();
      };
      const input = { form, path: `${folder}halftensor.wasm` };
      expect(await inNode(work, { input })).toEqual({ simd: true, relaxedSimd: false, threads: 2 });
    },
  );
});

describe('a limited runtime', () => {
  test.each(['no SIMD', 'no WebAssembly'])('with %s, the error names runtimes that work', async (lack) => {
    const work = (ht, lack) => {
      if (lack === 'no SIMD') WebAssembly.validate = (bytes) => !bytes.includes(0xfd);
      else delete globalThis.WebAssembly;
      return ht.init().catch(({ name, code, message }) => ({ name, code, message }));
    };
    expect(await inNode(work, { input: lack })).toEqual(failure('INIT', /no WebAssembly SIMD.*Safari 16\.4/));
  });

  test('that refuses a large memory gets a smaller heap, whose end is an ordinary error', async () => {
    const result = await inNode(async (ht) => {
      WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
        construct(Memory, [limits]) {
          if (limits.maximum > 16_384) throw new RangeError('out of memory');
          return new Memory(limits);
        },
      });
      await ht.init({ threads: 1 });
      try {
        ht.zeros([1 << 30], { dtype: 'uint8' });
      } catch (error) {
        return [error.code, ht.ones([1000]).sum().item()];
      }
    });
    expect(result).toEqual(['OUT_OF_MEMORY', 1000]);
  });
});
