// What scripts/build/webkit.js does to the binaries. tests/package/consumers/ runs them in an engine that needs it.
import { readFileSync } from 'node:fs';
import loadWabt from 'wabt';

const wabt = await loadWabt();
const features = { exceptions: true, threads: true, relaxed_simd: true };

test.each(['halftensor.wasm', 'halftensor-relaxed.wasm'])(
  '%s has only the guarded bulk instructions',
  (name) => {
    const text = wabt.readWasm(new Uint8Array(readFileSync(`dist/${name}`)), features).toText({});
    expect(text.match(/^ *memory\.(copy|fill)\b/gm).map((line) => line.trim())).toEqual([
      'memory.copy',
      'memory.fill',
    ]);
  },
);

describe('the loops that stand in for them', () => {
  const source = `(module
    (memory (export "memory") 1)
    (export "copy" (func $copy_by_stores))
    (export "fill" (func $fill_by_stores))
    (export "isKnown" (func $is_in_known_pages))
    ${readFileSync('scripts/build/bulk-memory.wat', 'utf8')})`;
  const binary = wabt.parseWat('loops.wat', source, features).toBinary({}).buffer;
  const { memory, copy, fill, isKnown } = new WebAssembly.Instance(new WebAssembly.Module(binary)).exports;
  const bytes = new Uint8Array(memory.buffer, 0, 160);
  const pattern = () => bytes.map((_, index) => index + 1);

  /** The targets and counts for which `act` does not leave what `model` does. */
  function disagreements(act, model) {
    const found = [];
    for (let to = 0; to <= 100; to++) {
      for (let count = 0; count <= 50; count++) {
        bytes.set(pattern());
        act(to, count);
        if (bytes.join() !== model(pattern(), to, count).join()) found.push({ to, count });
      }
    }
    return found;
  }

  test('copy as copyWithin does, with any overlap', () => {
    const model = (array, to, count) => array.copyWithin(to, 50, 50 + count);
    expect(disagreements((to, count) => copy(to, 50, count), model)).toEqual([]);
  });

  test('fill as fill does', () => {
    const model = (array, to, count) => array.fill(0xab, to, to + count);
    expect(disagreements((to, count) => fill(to, 0x7ab, count), model)).toEqual([]);
  });

  test('take over at the first byte past the known size', () => {
    expect([isKnown(65_530, 6), isKnown(65_530, 7), isKnown(65_537, 0), isKnown(-16, 16)]).toEqual([
      1, 0, 0, 0,
    ]);
  });
});
