// What depends on the engine and the realm, or on the library not being loaded.
import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { runInNewContext } from 'node:vm';
import * as ht from 'halftensor';
import { currentNode } from '../../../scripts/lib/toolchain.js';
import { inNode } from '../../support/child.js';

await ht.init({ threads: 1 });

describe('before init', () => {
  test('every call that needs the core throws INIT, and works afterwards', async () => {
    const outcomes = await inNode(async (ht) => {
      const json = { format: 'halftensor.JTensor', version: 1, dataType: 'uint8', shape: [], data: 'AQ==' };
      const calls = [
        () => ht.tensor([1]),
        () => ht.zeros([1]),
        () => ht.fromBytes(new ArrayBuffer(1), { dtype: 'uint8' }),
        () => ht.memory(),
        () => ht.features(),
        () => ht.trackAllocations(false),
        () => ht.liveAllocations(),
        () => ht.TFloat16.scalarOf(1),
        () => ht.TString.tensorOf([1]),
        () => new ht.Pointer(),
        () => new ht.TfLiteBFloat16(),
        () => ht.Pointer.malloc(1),
        () => new ht.PartialTensorShape([1]),
        () => ht.PartialTensorShape.isValid([1]),
        () => ht.JTensor.fromJSON(json).toTensor(),
      ];
      function outcomeOf(call) {
        try {
          call();
          return 'works';
        } catch (error) {
          return error instanceof ht.TensorError && error.message.includes('init()')
            ? error.code
            : `${error}`;
        }
      }
      const before = calls.map(outcomeOf);
      await ht.init({ threads: 1 });
      return [before, calls.map(outcomeOf)].map((list) => [...new Set(list)]);
    });
    expect(outcomes).toEqual([['INIT'], ['works']]);
  });

  test('a JTensor can be read and written', async () => {
    const { bfloat16 } = JSON.parse(readFileSync('tests/fixtures/jtensor/version-1.json', 'utf8'));
    function reopen(ht, json) {
      const snapshot = ht.JTensor.fromJSON(json);
      return [snapshot.floatValue().join(), snapshot];
    }
    expect(await inNode(reopen, { input: bfloat16 })).toEqual(['1.5,0,NaN,-3,0.015625,448', bfloat16]);
  });
});

describe('values of another realm', () => {
  test('typed arrays, buffers, arrays and options are accepted', () => {
    const foreign = runInNewContext(`({
      floats: Float32Array.of(1, 2), nested: [[1], [2]], options: { dtype: 'float16', shape: [2] }, Float32Array,
    })`);
    expect(foreign.floats).not.toBeInstanceOf(Float32Array);
    ht.scope(() => {
      const made = [
        ht.tensor(foreign.floats),
        ht.tensor(foreign.nested, foreign.options),
        ht.fromBytes(foreign.floats.buffer, { dtype: 'float32' }),
        ht.TFloat16.tensorOf(foreign.floats),
        ht.zeros([2]).copyFrom(foreign.floats),
      ];
      expect(made.map((tensor) => tensor.toArray())).toEqual(Array(5).fill([1, 2]));
      made[0].flip().copyTo(foreign.floats);
      expect([[...foreign.floats], made[0].view(foreign.Float32Array)[1]]).toEqual([[2, 1], 2]);
    });
  });

  test('results survive a scope inside its containers', () => {
    const wrap = runInNewContext('(tensor) => ({ map: new Map([[0, [tensor]]]) })');
    const [tensor] = ht.scope(() => wrap(ht.ones([]))).map.get(0);
    expect(tensor.item()).toBe(1);
    tensor.dispose();
  });
});

describe('using', () => {
  test('disposes tensors and pointers at the end of a block', async () => {
    const work = `async (ht) => {
      await ht.init({ threads: 1 });
      let inside;
      {
        using tensor = ht.zeros([1]), pointer = new ht.Pointer(1);
        await null;
        inside = ht.memory().totalCount;
      }
      return [inside, ht.memory().totalCount];
    }`;
    expect(await inNode(work, { node: currentNode() })).toEqual([2, 0]);
  });

  test('an engine without Symbol.dispose gets the key that compilers fall back on, and no other', async () => {
    const hide = `const real = Symbol;
      globalThis.Symbol = new Proxy(real.bind(), { get: (_, key) => (key === 'dispose' ? undefined : real[key]) });`;
    async function dispose(ht) {
      await ht.init({ threads: 1 });
      const tensor = ht.zeros([1]);
      tensor[Symbol.for('Symbol.dispose')]();
      return [Symbol.dispose === undefined, tensor.isDisposed, 'undefined' in tensor];
    }
    const flags = [`--import=data:text/javascript,${encodeURIComponent(hide)}`];
    expect(await inNode(dispose, { flags })).toEqual([true, true, false]);
  });
});

describe("Node's inspection", () => {
  test('shows what toString does', () => {
    ht.scope(() => {
      for (const value of [ht.eye(2), new ht.TfLiteBFloat16(), ht.JTensor.create(ht.eye(2))]) {
        expect(inspect(value)).toBe(`${value}`);
      }
    });
    expect(inspect([new ht.PartialTensorShape([2, null])])).toBe('[ PartialTensorShape [2,?] ]');
  });

  test('never throws', () => {
    const [tensor, pointer] = [ht.zeros([2]), new ht.Pointer(1)];
    for (const handle of [tensor, pointer]) handle.dispose();
    expect(inspect(tensor)).toBe('tensor(<disposed>, shape=[2], dtype=float32)');
    expect(inspect(pointer)).toBe('Pointer[disposed]');
    expect(inspect(Object.create(ht.Tensor.prototype))).toContain('Tensor');
  });
});
