import * as ht from 'halftensor';
import { accounts, expectRefusals, scopedTest } from '../tensor/support.js';

const { Pointer, TfLiteBFloat16 } = ht;

describe('references', () => {
  scopedTest('each alias holds one, and the last frees the memory', () => {
    const before = accounts();
    const owner = new TfLiteBFloat16().value(2);
    expect(owner.referenceCount()).toBe(1);
    const alias = owner.getPointer();
    expect([owner.referenceCount(), owner.releaseReference(), owner.releaseReference()]).toEqual([
      2,
      false,
      false,
    ]);
    expect([owner.referenceCount(), alias.referenceCount(), alias.value()]).toEqual([-1, 1, 2]);
    expect([alias.releaseReference(), alias.releaseReference(), accounts()]).toEqual([true, false, before]);
  });

  test('one retain survives one close', () => {
    const pointer = new Pointer(1).retainReference();
    expect(pointer.referenceCount()).toBe(2);
    pointer.close();
    expect([pointer.fill(1).referenceCount(), pointer.releaseReference()]).toEqual([1, true]);
  });

  scopedTest('a retained pointer outlives its scope and those around it', () => {
    let pointer;
    ht.scope(() => ht.scope(() => void (pointer = new Pointer(1).retainReference())));
    expect([pointer.referenceCount(), pointer.releaseReference()]).toEqual([1, true]);
  });

  scopedTest('setNull frees nothing', () => {
    const pointer = new Pointer(1);
    const alias = new Pointer(pointer);
    pointer.setNull();
    expect([alias.fill(1).releaseReference(), pointer.releaseReference()]).toEqual([false, true]);
  });

  scopedTest('a pointer and its tensor each keep the storage', () => {
    const tensor = ht.tensor([1, 2], { dtype: 'uint8' });
    expect(tensor.pointer().releaseReference()).toBe(false);
    const pointer = tensor.pointer();
    tensor.dispose();
    expect([[...pointer.asByteBuffer()], pointer.releaseReference()]).toEqual([[1, 2], true]);
  });
});

describe('deallocate', () => {
  scopedTest('frees at once, whatever the count, and every alias sees it', () => {
    const before = accounts();
    const owner = new TfLiteBFloat16(4).retainReference();
    const aliases = [owner, owner.getPointer(1).retainReference(), new TfLiteBFloat16(new Pointer(owner))];
    aliases[1].deallocate();
    expect(accounts()).toEqual(before);
    const other = new Pointer(8);
    for (const alias of aliases) {
      expect([alias.isDisposed, alias.isNull(), alias.referenceCount(), `${alias}`]).toEqual([
        true,
        true,
        -1,
        'TfLiteBFloat16[disposed]',
      ]);
      expectRefusals('DISPOSED', [
        () => alias.data(1),
        () => alias.position(),
        () => alias.asBuffer(),
        () => alias.asTensor(),
        () => alias.retainReference(),
        () => alias.keep(),
        () => new Pointer(alias),
        () => other.put(alias),
        () => Pointer.realloc(alias, 1),
      ]);
      alias.deallocate();
    }
    expect(other.isDisposed).toBe(false);
  });

  scopedTest('is refused while a tensor shares the storage', () => {
    const pointer = new TfLiteBFloat16(2).value(3);
    const tensor = pointer.asTensor();
    const second = tensor.pointer();
    expectRefusals('ARGUMENT', [
      () => pointer.deallocate(),
      () => Pointer.free(second),
      () => Pointer.realloc(pointer, 8),
    ]);
    expect([tensor.getFloat(0), pointer.value()]).toEqual([3, 3]);
    tensor.dispose();
    expectRefusals('ARGUMENT', [() => pointer.deallocate(false)]);
    second.deallocate();
    expect(pointer.isDisposed).toBe(true);
  });
});

describe('a deallocator', () => {
  const endings = {
    'the last close': (pointer) => pointer.close(),
    "an alias's deallocate": (pointer) => pointer.getPointer().deallocate(),
    realloc: (pointer) => Pointer.realloc(pointer, 0),
    'the disposal of a tensor that outlived it'(pointer, calls) {
      const tensor = pointer.asTensor();
      pointer.close();
      expect(calls).toEqual([]);
      tensor.dispose();
    },
  };

  for (const [title, end] of Object.entries(endings)) {
    test(`runs once, after ${title}`, () => {
      const { totalBytes } = accounts();
      const calls = [];
      ht.scope(() => {
        const pointer = new TfLiteBFloat16(4).withDeallocator(() => calls.push(accounts().totalBytes));
        pointer.getPointer().close();
        end(pointer, calls);
        expect(calls).toEqual([totalBytes]);
        new Pointer(8).close();
      });
      expect(calls).toHaveLength(1);
    });
  }

  scopedTest('that is replaced runs at once', () => {
    const calls = [];
    const pointer = new Pointer(1).withDeallocator(() => calls.push('old'));
    pointer.withDeallocator(() => calls.push('new'));
    expect(calls).toEqual(['old']);
    pointer.close();
    expect(calls).toEqual(['old', 'new']);
    expectRefusals('ARGUMENT', [() => new Pointer().withDeallocator(() => {})]);
  });

  scopedTest('that throws does not stop a scope from freeing the rest', () => {
    const before = accounts();
    const leave = () =>
      ht.scope(() => {
        ht.zeros([1]);
        new Pointer(1).withDeallocator(() => {
          throw new Error('from the user');
        });
        ht.zeros([1]);
      });
    expect(leave).toThrow('from the user');
    expect(accounts()).toEqual(before);
  });
});
