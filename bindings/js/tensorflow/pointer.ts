import type { ArrayType } from '../core/arrays.js';
import { checkCount, checkFunction, checkInteger, refuse } from '../core/checks.js';
import { TensorError } from '../core/errors.js';
import { checked } from '../core/exchange.js';
import type { NativePointer } from '../core/module.js';
import { core } from '../core/native.js';
import { setDeallocator } from '../lifetime/deallocators.js';
import { Handle, INSPECT, lifetimeOf } from '../lifetime/handle.js';
import { lendArray } from '../lifetime/lending.js';
import { memory } from '../lifetime/memory.js';
import { formatBytes, parseBytes } from './byte-sizes.js';

/**
 * Takes a new native handle through a public constructor.
 * @internal
 */
export class Adoption {
  constructor(
    readonly native: NativePointer,
    readonly elementBytes: number,
  ) {}
}

let isPointer: (value: unknown) => value is Pointer;

/** Nothing once the pointer is disposed or its memory deallocated. */
function liveNative(op: string, value: unknown, name = 'the pointer'): NativePointer | undefined {
  if (!isPointer(value)) refuse(op, name, 'a pointer', value);
  const native = lifetimeOf(value)!.native as NativePointer | undefined;
  return native?.isFreed() ? undefined : native;
}

/**
 * It is valid until users' code next runs.
 * @internal
 */
export function nativePointer(op: string, value: unknown, name = 'the pointer'): NativePointer {
  const native = liveNative(op, value, name);
  if (native) return native;
  throw new TensorError('DISPOSED', `${op}: ${name} has been released, or its memory deallocated`);
}

/**
 * What a constructor's argument asks for: a count of new elements, an alias or a null pointer.
 * @internal
 */
export function openPointer(op: string, source: unknown, elementBytes: number): Adoption {
  if (source instanceof Adoption) return source;
  const native =
    source === null
      ? core(op).nullPointer(elementBytes)
      : typeof source === 'object'
        ? nativePointer(op, source, 'the source').alias(elementBytes)
        : core(op).allocatePointer(checkCount(op, 'the count', source), elementBytes);
  return new Adoption(checked(op, native), elementBytes);
}

/**
 * Wraps the byte pointer that the core has just returned, or throws its failure.
 * @internal
 */
export function adoptPointer(op: string, native: NativePointer | null): Pointer {
  return new Pointer(new Adoption(checked(op, native), 1) as never);
}

/** @internal */
export function lendElements<T extends ArrayBufferView>(
  op: string,
  pointer: Pointer,
  Type: ArrayType<T> & { BYTES_PER_ELEMENT: number },
): T {
  const native = nativePointer(op, pointer);
  const address = checked(op, native.expose(Type.BYTES_PER_ELEMENT));
  return lendArray(lifetimeOf(pointer)!, Type, address, native.remaining() / Type.BYTES_PER_ELEMENT);
}

/** Also takes Java's signed bytes. */
function checkByte(op: string, byte: number): number {
  const fits = Number.isInteger(byte) && byte >= -128 && byte <= 255;
  return fits ? byte & 0xff : refuse(op, 'the byte', 'an integer from -128 to 255', byte);
}

const checkSize = (op: string, size: number) => checkCount(op, 'the size', size);

function allocate(op: string, size: number): Pointer {
  return adoptPointer(op, core(op).allocatePointer(size, 1));
}

function fillRest(op: string, pointer: Pointer, byte: number): void {
  const native = nativePointer(op, pointer);
  checked(op, native.fill(checkByte(op, byte), checked(op, native.remaining())));
}

function copy(op: string, target: Pointer, source: Pointer, size: number): void {
  const native = nativePointer(op, target, 'the target');
  checked(op, native.copy(nativePointer(op, source, 'the source'), checkSize(op, size)));
}

function deallocate(op: string, pointer: Pointer): void {
  checked(op, liveNative(op, pointer)?.deallocate());
  // This also runs the deallocator.
  pointer.dispose();
}

/**
 * A cursor over heap storage, after JavaCPP's class. Position, limit and capacity count elements, which here are
 * bytes. An access past the limit or outside the allocation throws `INDEX`.
 *
 * Each pointer holds one reference to its storage. `close`, `dispose` and the end of a scope each release one.
 */
export class Pointer extends Handle {
  readonly #elementBytes: number;

  /** That many zeroed bytes; or an alias of a pointer, on the same byte; or, with no argument, a null pointer. */
  constructor(source: number | Pointer | null = null) {
    const { native, elementBytes } = openPointer('Pointer', source, 1);
    super(native);
    this.#elementBytes = elementBytes;
  }

  static {
    isPointer = (value): value is Pointer =>
      typeof value === 'object' && value !== null && #elementBytes in value;
  }

  /** Whether this handle has been released, or any alias has deallocated the memory. */
  override get isDisposed(): boolean {
    return !liveNative('isDisposed', this);
  }

  /** Where element 0 lies in the heap. It is 0 for a null or disposed pointer. */
  address(): number {
    return liveNative('address', this)?.address() ?? 0;
  }

  /** The size of an element, in bytes. */
  sizeof(): number {
    return this.#elementBytes;
  }

  /** The element at which accesses begin. With an argument, sets it and returns this pointer. */
  position(): number;
  position(position: number): this;
  position(position?: number): number | this {
    const native = nativePointer('position', this);
    if (position === undefined) return native.position();
    native.setPosition(checkInteger('position', 'the position', position));
    return this;
  }

  /** The element before which accesses must end. With an argument, sets it and returns this pointer. */
  limit(): number;
  limit(limit: number): this;
  limit(limit?: number): number | this {
    const native = nativePointer('limit', this);
    if (limit === undefined) return native.limit();
    native.setLimit(checkCount('limit', 'the limit', limit));
    return this;
  }

  /** The number of elements. With an argument, sets it and the limit, allocates nothing, and returns this pointer. */
  capacity(): number;
  capacity(capacity: number): this;
  capacity(capacity?: number): number | this {
    const native = nativePointer('capacity', this);
    if (capacity === undefined) return native.capacity();
    native.setCapacity(checkCount('capacity', 'the capacity', capacity));
    return this.limit(capacity);
  }

  /** An alias whose address is `offset` elements on. Limit and capacity shrink by as much; the position carries over. */
  getPointer(offset = 0): Pointer {
    const op = 'getPointer';
    return adoptPointer(op, nativePointer(op, this).offsetBy(checkInteger(op, 'the offset', offset)));
  }

  /** Whether the address is 0. */
  isNull(): boolean {
    return this.address() === 0;
  }

  /** Sets the address to 0. That frees nothing: the pointer holds its reference until it is released. */
  setNull(): this {
    nativePointer('setNull', this).setNull();
    return this;
  }

  /** Sets every byte from the position to the limit. */
  fill(byte: number): this {
    fillRest('fill', this, byte);
    return this;
  }

  /** Clears every byte from the position to the limit. */
  zero(): this {
    fillRest('zero', this, 0);
    return this;
  }

  /** Copies the source, from its position to its limit, to this position. They may overlap, and neither advances. */
  put(source: Pointer): this {
    copy('put', this, source, checked('put', nativePointer('put', source, 'the source').remaining()));
    return this;
  }

  /** The bytes from the position to the limit, in place, under the rules of `Tensor.view`. */
  asByteBuffer(): Uint8Array {
    return lendElements<Uint8Array>('asByteBuffer', this, Uint8Array);
  }

  /** The same in the type of the elements. */
  asBuffer(): Uint8Array | Uint16Array {
    return lendElements<Uint8Array>('asBuffer', this, Uint8Array);
  }

  /** Whether both have one address, and their positions are on one byte. A null pointer also equals `null`. */
  equals(other: unknown): boolean {
    if (!isPointer(other)) return other === null && this.isNull();
    if (this.address() !== other.address()) return false;
    return this.isNull() || this.position() * this.sizeof() === other.position() * other.sizeof();
  }

  /** The class and the cursor: `Pointer[address=0x1a2b0,position=0,limit=8,capacity=8]`. */
  override toString(): string {
    const state = this.isDisposed
      ? 'disposed'
      : `address=0x${this.address().toString(16)},position=${this.position()},limit=${this.limit()},capacity=${this.capacity()}`;
    return `${this[Symbol.toStringTag]}[${state}]`;
  }

  /** Takes one more reference, so that this pointer survives one more release, such as the end of its scope. */
  retainReference(): this {
    nativePointer('retainReference', this).retain();
    return this;
  }

  /** Releases one of this pointer's references, as `close` does, and tells whether that freed the memory. */
  releaseReference(): boolean {
    const frees = liveNative('releaseReference', this)?.holdsLastReference() ?? false;
    this.dispose();
    return frees;
  }

  /** The references that all pointers hold to this storage; -1 if this one is disposed or never had any. */
  referenceCount(): number {
    return liveNative('referenceCount', this)?.referenceCount() ?? -1;
  }

  /** Frees the memory now, whatever the count, and so disposes every alias. It is refused while a tensor shares it. */
  deallocate(): void;
  deallocate(frees?: unknown): void {
    // In Java that keeps the memory, so ignoring it would do the opposite.
    if (frees === false) refuse('deallocate', 'the argument', 'left out (keep() keeps the memory)', frees);
    deallocate('deallocate', this);
  }

  /**
   * Has `deallocator` called once, just after the storage is freed in any way. Storage has one such function, and
   * one that is replaced is called at once.
   */
  withDeallocator(deallocator: () => void): this {
    const op = 'withDeallocator';
    checkFunction(op, 'the deallocator', deallocator);
    const address = nativePointer(op, this).watch();
    if (address === 0) throw new TensorError('ARGUMENT', `${op}: a null pointer has no memory`);
    setDeallocator(address, deallocator);
    return this;
  }

  /** @internal */
  get [Symbol.toStringTag](): string {
    return 'Pointer';
  }

  /** @internal */
  [INSPECT](): unknown {
    return isPointer(this) ? this.toString() : this;
  }

  /** `size` zeroed bytes, managed as any other pointer's are. */
  static malloc(size: number): Pointer {
    return allocate('malloc', checkSize('malloc', size));
  }

  /** `count` times `size` zeroed bytes. */
  static calloc(count: number, size: number): Pointer {
    return allocate('calloc', checkCount('calloc', 'the count', count) * checkSize('calloc', size));
  }

  /**
   * `size` new bytes that begin with those at the pointer's address, and then are zero. The pointer is deallocated,
   * unless the call fails. For a null pointer it is `malloc`.
   */
  static realloc(pointer: Pointer | null, size: number): Pointer {
    const op = 'realloc';
    const native = pointer === null ? undefined : nativePointer(op, pointer);
    if (!native?.address()) return allocate(op, checkSize(op, size));
    const moved = adoptPointer(op, native.reallocate(checkSize(op, size)));
    try {
      pointer!.dispose();
    } catch (error) {
      // The deallocator threw, so nobody receives the result.
      moved.dispose();
      throw error;
    }
    return moved;
  }

  /** The pointer's `deallocate`; nothing for `null`. */
  static free(pointer: Pointer | null): void {
    if (pointer !== null) deallocate('free', pointer);
  }

  /** Copies `size` bytes between the two positions, which may overlap, and returns the target. */
  static memcpy<T extends Pointer>(target: T, source: Pointer, size: number): T {
    copy('memcpy', target, source, size);
    return target;
  }

  /** The same as `memcpy`. */
  static memmove<T extends Pointer>(target: T, source: Pointer, size: number): T {
    copy('memmove', target, source, size);
    return target;
  }

  /** Sets `size` bytes from the position on, and returns the target. */
  static memset<T extends Pointer>(target: T, byte: number, size: number): T {
    const op = 'memset';
    checked(op, nativePointer(op, target).fill(checkByte(op, byte), checkSize(op, size)));
    return target;
  }

  /** Compares `size` unsigned bytes from the two positions on, and gives -1, 0 or 1. */
  static memcmp(a: Pointer, b: Pointer, size: number): number {
    const op = 'memcmp';
    return checked(op, nativePointer(op, a).compare(nativePointer(op, b), checkSize(op, size)));
  }

  /** An alias whose address is the first such byte among `size` from the position on, or `null`. */
  static memchr(pointer: Pointer, byte: number, size: number): Pointer | null {
    const op = 'memchr';
    const found = checked(op, nativePointer(op, pointer).find(checkByte(op, byte), checkSize(op, size)));
    return found && adoptPointer(op, found);
  }

  /** The bytes of all live tensors and pointers, as in `memory()`. */
  static totalBytes(): number {
    return memory().totalBytes;
  }

  /** The number of live allocations, as in `memory()`. */
  static totalCount(): number {
    return memory().totalCount;
  }

  /** The cap on `totalBytes`, as in `memory()`. */
  static maxBytes(): number {
    return memory().maxBytes;
  }

  /** The heap's size, as in `memory()`. */
  static physicalBytes(): number {
    return memory().physicalBytes;
  }

  /** A size as JavaCPP prints it: 102399 is `102399`, 102400 is `100K`, and 2^30 is `1024M`. */
  static formatBytes(bytes: number): string {
    return formatBytes(bytes);
  }

  /** Reads a size such as `'512m'` or `'1.5 GiB'`, in powers of 1024, or a whole percentage of `base`. */
  static parseBytes(text: string, base?: number): number {
    return parseBytes(text, base);
  }
}
