import * as ht from 'halftensor';
import { counting, expectRefusal, expectRefusals, scopedTest } from '../tensor/support.js';

const { Pointer, TfLiteBFloat16 } = ht;
const cursorOf = (pointer) => [pointer.position(), pointer.limit(), pointer.capacity()];
const bytesOf = (pointer) => [...pointer.asByteBuffer()];
const holding = (...bytes) => ht.tensor(bytes, { dtype: 'uint8' }).pointer();

describe('the cursor', () => {
  scopedTest('starts over zeroed memory, and its setters chain', () => {
    new Pointer(4).fill(7).close();
    const pointer = new Pointer(4);
    expect([cursorOf(pointer), pointer.sizeof(), bytesOf(pointer)]).toEqual([[0, 4, 4], 1, [0, 0, 0, 0]]);
    expect(cursorOf(pointer.position(1).limit(2))).toEqual([1, 2, 4]);
    expect(cursorOf(pointer.capacity(3))).toEqual([1, 3, 3]);
    expect(`${pointer}`).toBe(
      `Pointer[address=0x${pointer.address().toString(16)},position=1,limit=3,capacity=3]`,
    );
    expectRefusals('ARGUMENT', [() => new Pointer(-1), () => new Pointer('4'), () => pointer.position(0.5)]);
    expectRefusal('OUT_OF_MEMORY', () => new TfLiteBFloat16(2 ** 31));
  });

  scopedTest('getPointer moves the address, and the position carries over', () => {
    const pointer = new TfLiteBFloat16(5).position(1);
    const alias = pointer.getPointer(2);
    expect(alias).toBeInstanceOf(TfLiteBFloat16);
    expect([alias.address() - pointer.address(), cursorOf(alias)]).toEqual([4, [1, 3, 3]]);
    alias.data(9);
    expect(pointer.position(3).data()).toBe(9);
    expect(alias.getPointer(-2).address()).toBe(pointer.address());
  });

  scopedTest('an alias at the end reaches nothing', () => {
    const end = new TfLiteBFloat16(2).getPointer(2);
    expect(bytesOf(end.fill(1))).toEqual([]);
    expectRefusals('INDEX', [() => end.data(), () => end.getPointer(1), () => end.getPointer(-3)]);
  });

  scopedTest('an alias of another type is rescaled, and stays on its byte', () => {
    const bytes = holding(0, 0, 0x80, 0x3f, 0x40, 0, 0);
    const halves = new TfLiteBFloat16(bytes.position(2));
    expect([cursorOf(halves), halves.value()]).toEqual([[1, 3, 3], 1]);
    expect(cursorOf(new Pointer(halves))).toEqual([2, 6, 6]);
    const unaligned = new TfLiteBFloat16(bytes.position(3));
    expect(unaligned.data()).toBe(0x403f);
    expectRefusals('ARGUMENT', [() => unaligned.asBuffer(), () => unaligned.asTensor()]);
  });

  scopedTest('equals compares addresses and positions', () => {
    const pointer = new TfLiteBFloat16(2).position(1);
    const others = [new Pointer(pointer), pointer.getPointer().position(0), new TfLiteBFloat16(2), null, 1];
    expect(others.map((other) => pointer.equals(other))).toEqual([true, false, false, false, false]);
  });

  scopedTest('a null pointer reaches nothing', () => {
    for (const none of [new Pointer(), new TfLiteBFloat16(null), new Pointer(new Pointer(1).setNull())]) {
      expect([none.isNull(), none.address(), none.equals(null), none.equals(new Pointer())]).toEqual([
        true,
        0,
        true,
        true,
      ]);
      expectRefusals('INDEX', [() => none.fill(0), () => none.asBuffer(), () => none.capacity(9).zero()]);
    }
    expect(new Pointer(0).isNull()).toBe(false);
  });
});

describe('access', () => {
  scopedTest('fill and zero run from the position to the limit', () => {
    const pointer = new TfLiteBFloat16(4).fill(-1);
    pointer.getPointer().position(1).limit(3).fill(2).position(2).zero();
    expect([...pointer.asBuffer()]).toEqual([0xffff, 0x0202, 0, 0xffff]);
    expectRefusal('ARGUMENT', () => pointer.fill(256));
  });

  scopedTest('put copies overlapping spans, and respects the limit', () => {
    const pointer = holding(1, 2, 3, 4);
    const target = new Pointer(pointer).position(1).put(new Pointer(pointer).limit(3));
    expect([target.position(), bytesOf(pointer)]).toEqual([1, [1, 1, 2, 3]]);
    expectRefusal('INDEX', () => target.limit(2).put(new Pointer(pointer).limit(2)));
  });

  scopedTest("no cursor reaches past a tensor into its storage's other elements", () => {
    const matrix = counting([3, 2], 'bfloat16');
    const row = new TfLiteBFloat16(matrix.get(1).pointer());
    for (const limit of [2, 3, 2 ** 31, 2 ** 32 + 2, 2 ** 53, 1e300]) {
      for (const position of [-1, 2, 2 ** 31, 2 ** 32, -(2 ** 31), 2 ** 53, -1e300]) {
        row.capacity(limit).position(position);
        expectRefusals('INDEX', [() => row.data(), () => row.value(9), () => Pointer.memset(row, 9, 1)]);
      }
    }
    row.position(0).limit(3);
    expectRefusals('INDEX', [() => row.fill(9), () => row.asBuffer(), () => row.asTensor()]);
    expectRefusal('INDEX', () => row.position(2).limit(1).zero());
    row.limit(2).position(1).value(-1);
    expect([...matrix.toTypedArray()]).toEqual([0, 1, 2, -1, 4, 5]);
  });

  scopedTest('a tensor must be contiguous and writable to give a pointer', () => {
    const matrix = counting([2, 2]);
    expectRefusal('SHAPE', () => matrix.transpose().pointer());
    expectRefusal('ARGUMENT', () => matrix.broadcastTo([1, 2, 2]).pointer());
    expect(cursorOf(matrix.slice('2:').pointer())).toEqual([0, 0, 0]);
  });
});

describe('TfLiteBFloat16', () => {
  scopedTest('data is the unsigned bits, and value rounds once', () => {
    const one = new TfLiteBFloat16();
    expect([one instanceof Pointer, one.sizeof(), cursorOf(one)]).toEqual([true, 2, [0, 1, 1]]);
    expect([one.data(0xbf80).value(), one.data()]).toEqual([-1, 0xbf80]);
    expect(one.value(1 + 2 ** -8 + 2 ** -40).data()).toBe(0x3f81);
    expect(one.data(0x7f81).data()).toBe(0x7f81);
    expect(one.value(NaN).value()).toBeNaN();
    expectRefusals('ARGUMENT', [
      () => one.data(65_536),
      () => one.data(-1),
      () => one.data(1.5),
      () => one.value('1'),
    ]);
  });

  scopedTest('asTensor shares the elements from the position to the limit', () => {
    const pointer = new TfLiteBFloat16(5).position(1);
    const matrix = pointer.asTensor([2, 2]).setFloat(3, 0, 0);
    expect([matrix.dtype, pointer.asTensor().shape, pointer.value()]).toEqual(['bfloat16', [4], 3]);
    expectRefusal('SHAPE', () => pointer.asTensor([5]), /^asTensor: /);
    pointer.position(4).value(8).close();
    expect([...matrix.toTypedArray()]).toEqual([3, 0, 0, 8]);
  });
});

describe("C's functions", () => {
  scopedTest('count bytes from each position, whatever the size of its elements', () => {
    const target = new TfLiteBFloat16(3).position(1);
    expect(Pointer.memcpy(target, holding(1, 2, 3, 4).position(1), 3)).toBe(target);
    expect(bytesOf(target.position(0))).toEqual([0, 0, 2, 3, 4, 0]);
    Pointer.memmove(target.getPointer(1), target, 4);
    expect(bytesOf(Pointer.memset(target, 9, 1))).toEqual([9, 0, 0, 0, 2, 3]);
  });

  scopedTest('memcmp compares unsigned bytes', () => {
    const [low, high] = [holding(1, 2), holding(1, 200)];
    expect([
      Pointer.memcmp(low, high, 2),
      Pointer.memcmp(high, low, 2),
      Pointer.memcmp(low, high, 1),
    ]).toEqual([-1, 1, 0]);
  });

  scopedTest('memchr gives an alias at the byte, or null', () => {
    const pointer = holding(7, 1, 7, 2).position(1);
    const found = Pointer.memchr(pointer, 7, 3);
    expect([found.address() - pointer.address(), bytesOf(found)]).toEqual([2, [7, 2]]);
    expect(Pointer.memchr(pointer, 2, 2)).toBeNull();
  });

  scopedTest('each checks all of its operands first', () => {
    const [short, long] = [holding(1), holding(2, 2)];
    expectRefusals('INDEX', [
      () => Pointer.memcpy(short, long, 2),
      () => Pointer.memmove(long, short, 2),
      () => Pointer.memset(short, 0, 2 ** 32 + 1),
      () => Pointer.memcmp(long, short, 2),
      () => Pointer.memchr(short, 1, 2),
    ]);
    expectRefusals('ARGUMENT', [() => Pointer.memcpy(short, [1], 1), () => Pointer.memset(short, 0, -1)]);
    expect([bytesOf(short), bytesOf(long)]).toEqual([[1], [2, 2]]);
  });

  scopedTest('malloc, calloc and realloc are counted, and free gives back', () => {
    const [bytes, count] = [Pointer.totalBytes(), Pointer.totalCount()];
    const [small, zeroed] = [Pointer.malloc(2).fill(5), Pointer.calloc(2, 3)];
    expectRefusal('OUT_OF_MEMORY', () => Pointer.realloc(small, 2 ** 40));
    expectRefusal('OUT_OF_MEMORY', () => Pointer.calloc(2 ** 32, 2 ** 32));
    const grown = Pointer.realloc(small, 3);
    expect([small.isDisposed, bytesOf(grown), bytesOf(zeroed)]).toEqual([
      true,
      [5, 5, 0],
      [0, 0, 0, 0, 0, 0],
    ]);
    expect([Pointer.totalBytes(), Pointer.totalCount()]).toEqual([bytes + 9, count + 2]);
    expect(bytesOf(Pointer.realloc(Pointer.realloc(null, 2).fill(4), 1))).toEqual([4]);
    for (const pointer of [grown, grown, null]) Pointer.free(pointer);
    expect(Pointer.totalBytes()).toBe(bytes + 7);
    expect(ht.memory()).toMatchObject({
      maxBytes: Pointer.maxBytes(),
      physicalBytes: Pointer.physicalBytes(),
    });
  });
});

describe('sizes as text', () => {
  test('formatBytes follows JavaCPP', () => {
    const sizes = [0, 102_399, 102_400, 2 ** 20, 100 * 2 ** 20, 2 ** 30, 2 ** 40, 2 ** 52];
    expect(sizes.map(Pointer.formatBytes).join(' ')).toBe('0 102399 100K 1024K 100M 1024M 1024G 4096T');
  });

  test('parseBytes takes units and percentages', () => {
    const texts = ['12', '1k', '2 MB', '1.5GiB', '1t', '33%'];
    expect(texts.map((text) => Pointer.parseBytes(text, 50))).toEqual([
      12,
      1024,
      2 ** 21,
      3 * 2 ** 29,
      2 ** 40,
      16,
    ]);
    for (const text of ['', '%', '-1', '1x', '50%', '99999999t', 5]) {
      expectRefusal('ARGUMENT', () => Pointer.parseBytes(text));
    }
  });
});
