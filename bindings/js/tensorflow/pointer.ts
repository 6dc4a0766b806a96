import { limitArguments, refuseSurplus } from '../core/arity.js';
import type { ArrayType } from '../core/arrays.js';
import { checkCount, checkFunction, refuse } from '../core/checks.js';
import { TensorError } from '../core/errors.js';
import type { NativePointer } from '../core/exchange.js';
import { setDeallocator } from '../lifetime/deallocators.js';
import { Handle, INSPECT, lifetimeOf } from '../lifetime/handle.js';
import { lendArray } from '../lifetime/lending.js';
import { memory } from '../lifetime/memory.js';
import { formatBytes, parseBytes } from './byte-sizes.js';
import * as native from './native.generated.js';

/**
 * Takes a new native handle through a public constructor.
 * @internal
 */
export class Adoption {
  constructor(
    readonly handle: NativePointer,
    readonly elementBytes: number,
  ) {}
}

let isPointer: (value: unknown) => value is Pointer;

/** Nothing once the pointer is disposed or its memory deallocated. */
function liveNative(op: string, value: unknown, name = 'the pointer'): NativePointer | undefined {
  if (!isPointer(value)) refuse(op, name, 'a pointer', value);
  const handle = lifetimeOf(value)!.native as NativePointer | undefined;
  return handle && !native.isFreed(op, handle) ? handle : undefined;
}

/**
 * It is valid until users' code next runs.
 * @internal
 */
export function nativePointer(op: string, value: unknown, name = 'the pointer'): NativePointer {
  const handle = liveNative(op, value, name);
  if (handle) return handle;
  throw new TensorError('DISPOSED', `${op}: ${name} has been released, or its memory deallocated`);
}

/**
 * What a constructor's argument asks for: a count of new elements, an alias or a null pointer.
 * @internal
 */
export function openPointer(op: string, source: unknown, elementBytes: number): Adoption {
  if (source instanceof Adoption) return source;
  const handle =
    source === null
      ? native.nullPointer(op, elementBytes)
      : typeof source === 'object'
        ? native.alias(op, nativePointer(op, source, 'the source'), elementBytes)
        : native.allocatePointer(op, source as number, elementBytes);
  return new Adoption(handle, elementBytes);
}

/**
 * Wraps the byte pointer that the core has returned.
 * @internal
 */
export function adoptPointer(handle: NativePointer): Pointer {
  return new Pointer(new Adoption(handle, 1) as never);
}

/** @internal */
export function lendElements<T extends ArrayBufferView>(
  op: string,
  pointer: Pointer,
  Type: ArrayType<T> & { BYTES_PER_ELEMENT: number },
): T {
  const handle = nativePointer(op, pointer);
  const address = native.expose(op, handle, Type.BYTES_PER_ELEMENT);
  return lendArray(
    lifetimeOf(pointer)!,
    Type,
    address,
    native.remaining(op, handle) / Type.BYTES_PER_ELEMENT,
  );
}

/** Also takes Java's signed bytes. */
function checkByte(op: string, byte: number): number {
  const fits = Number.isInteger(byte) && byte >= -128 && byte <= 255;
  return fits ? byte & 0xff : refuse(op, 'the byte', 'an integer from -128 to 255', byte);
}

const checkSize = (op: string, size: number) => checkCount(op, 'the size', size);

/** `calloc` may multiply its sizes to infinity, which is as much too large as any other. */
function allocate(op: string, size: number): Pointer {
  return adoptPointer(native.allocatePointer(op, Math.min(size, Number.MAX_VALUE), 1));
}

function fillRest(op: string, pointer: Pointer, byte: number): void {
  const handle = nativePointer(op, pointer);
  native.fill(op, handle, checkByte(op, byte), native.remaining(op, handle));
}

function copy(op: string, target: Pointer, source: Pointer, size: number): void {
  native.copy(op, nativePointer(op, target, 'the target'), nativePointer(op, source, 'the source'), size);
}

function deallocate(op: string, pointer: Pointer): void {
  const handle = liveNative(op, pointer);
  if (handle) native.deallocate(op, handle);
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
    refuseSurplus('Pointer', arguments, 1);
    const { handle, elementBytes } = openPointer('Pointer', source, 1);
    super(handle);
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
    const handle = liveNative('address', this);
    return handle ? native.address('address', handle) : 0;
  }

  /** The size of an element, in bytes. */
  sizeof(): number {
    return this.#elementBytes;
  }

  /** The element at which accesses begin. With an argument, sets it and returns this pointer. */
  position(): number;
  position(position: number): this;
  position(position?: number): number | this {
    const handle = nativePointer('position', this);
    if (position === undefined) return native.position('position', handle);
    native.setPosition('position', handle, position);
    return this;
  }

  /** The element before which accesses must end. With an argument, sets it and returns this pointer. */
  limit(): number;
  limit(limit: number): this;
  limit(limit?: number): number | this {
    const handle = nativePointer('limit', this);
    if (limit === undefined) return native.limit('limit', handle);
    native.setLimit('limit', handle, limit);
    return this;
  }

  /** The number of elements. With an argument, sets it and the limit, allocates nothing, and returns this pointer. */
  capacity(): number;
  capacity(capacity: number): this;
  capacity(capacity?: number): number | this {
    const handle = nativePointer('capacity', this);
    if (capacity === undefined) return native.capacity('capacity', handle);
    native.setCapacity('capacity', handle, capacity);
    return this.limit(capacity);
  }

  /** An alias whose address is `offset` elements on. Limit and capacity shrink by as much; the position carries over. */
  getPointer(offset = 0): Pointer {
    const op = 'getPointer';
    return adoptPointer(native.offsetBy(op, nativePointer(op, this), offset));
  }

  /** Whether the address is 0. */
  isNull(): boolean {
    return this.address() === 0;
  }

  /** Sets the address to 0. That frees nothing: the pointer holds its reference until it is released. */
  setNull(): this {
    native.setNull('setNull', nativePointer('setNull', this));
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
    copy('put', this, source, native.remaining('put', nativePointer('put', source, 'the source')));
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
    native.retain('retainReference', nativePointer('retainReference', this));
    return this;
  }

  /** Releases one of this pointer's references, as `close` does, and tells whether that freed the memory. */
  releaseReference(): boolean {
    const op = 'releaseReference';
    const handle = liveNative(op, this);
    const frees = handle ? native.holdsLastReference(op, handle) : false;
    this.dispose();
    return frees;
  }

  /** The references that all pointers hold to this storage; -1 if this one is disposed or never had any. */
  referenceCount(): number {
    const handle = liveNative('referenceCount', this);
    return handle ? native.referenceCount('referenceCount', handle) : -1;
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
    const address = native.watch(op, nativePointer(op, this));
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
    const handle = pointer === null ? undefined : nativePointer(op, pointer);
    if (!handle || native.address(op, handle) === 0) return allocate(op, checkSize(op, size));
    const moved = adoptPointer(native.reallocate(op, handle, size));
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
    native.fill(op, nativePointer(op, target), checkByte(op, byte), size);
    return target;
  }

  /** Compares `size` unsigned bytes from the two positions on, and gives -1, 0 or 1. */
  static memcmp(a: Pointer, b: Pointer, size: number): number {
    const op = 'memcmp';
    return native.compare(op, nativePointer(op, a), nativePointer(op, b), size);
  }

  /** An alias whose address is the first such byte among `size` from the position on, or `null`. */
  static memchr(pointer: Pointer, byte: number, size: number): Pointer | null {
    const op = 'memchr';
    const handle = nativePointer(op, pointer);
    const offset = native.find(op, handle, checkByte(op, byte), size);
    return offset < 0 ? null : adoptPointer(native.atByte(op, handle, offset));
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

limitArguments(Pointer);
limitArguments(Pointer.prototype, { getPointer: 1 });
