// What bindings/embind/ registers. A dtype is its code, and a list or a scalar waits in the exchange.
// After a failure a call gives null or 0, and leaves a status there.

/** An Embind object that owns a reference to storage. */
export interface NativeHandle {
  delete(): void;
  /** Gives its position among the spare handles, or -1 if it must be deleted. */
  retire?(): number;
  isCollectable(): boolean;
  awaitsSite(): boolean;
  setSite(site: number): void;
  /** Only a pointer can hold more than one reference. */
  releaseRetained?(): boolean;
}

/** Sizes are in bytes; positions, limits and capacities in elements. */
export interface NativePointer extends NativeHandle {
  alias(elementBytes: number): NativePointer | null;
  offsetBy(elements: number): NativePointer | null;
  address(): number;
  setNull(): void;
  position(): number;
  limit(): number;
  capacity(): number;
  setPosition(value: number): void;
  setLimit(value: number): void;
  setCapacity(value: number): void;

  retain(): void;
  referenceCount(): number;
  holdsLastReference(): boolean;
  isFreed(): boolean;
  deallocate(): void;
  reallocate(size: number): NativePointer | null;
  /** The address by which `takeFreedAddress` will name the storage, or 0 if there is none. */
  watch(): number;

  read(dtype: number): number;
  write(dtype: number, value: number): void;
  remaining(): number;
  /** Gives the address of the position. */
  expose(elementBytes: number): number;
  asTensor(dtype: number): Optional;
  fill(byte: number, size: number): void;
  copy(source: NativePointer, size: number): void;
  compare(other: NativePointer, size: number): number;
  /** Also gives null if the byte is not there. */
  find(byte: number, size: number): NativePointer | null;
}

type Optional = NativeTensor | null;

export interface NativeTensor extends NativeHandle {
  isContiguous(): boolean;
  listStrides(): void;
  resolveAxis(axis: number): number;
  textBytes(): number;

  alias(): Optional;
  contiguous(): Optional;
  bitcast(dtype: number): Optional;
  select(): Optional;
  slice(): Optional;
  reshape(): Optional;
  transpose(all: boolean): Optional;
  swapAxes(a: number, b: number): Optional;
  squeeze(all: boolean): Optional;
  expandDims(axis: number): Optional;
  broadcastTo(): Optional;
  flip(all: boolean): Optional;

  address(): number;
  expose(): void;
  pointer(): NativePointer | null;
  requireWritable(): void;
  stage(start: number, count: number, dtype: number): void;
  unstage(
    start: number,
    count: number,
    dtype: number,
    offset: number,
    swap: boolean,
    asNumbers: boolean,
  ): void;
  positionOf(): number;
  setAt(position: number): void;
  fill(): void;
  assign(source: NativeTensor): void;
  convert(dtype: number, saturate: boolean, truncate: boolean): Optional;

  unary(op: number): Optional;
  binary(op: number, other: Optional): Optional;
  clip(low: Optional, high: Optional, hasLow: boolean, hasHigh: boolean): Optional;
  where(a: Optional, b: Optional): Optional;
  equals(other: NativeTensor): boolean;
  allClose(other: NativeTensor, rtol: number, atol: number): boolean;

  reduce(reduction: number, all: boolean, keepDims: boolean, dtype: number, ddof: number): Optional;
  cumsum(flat: boolean, axis: number, dtype: number): Optional;
  normalize(axis: number): Optional;
  /** NaN stands for no range. */
  histogram(bins: number, low: number, high: number): Optional;
  sort(axis: number, descending: boolean): Optional;
  argSort(axis: number, descending: boolean): Optional;
  topK(k: number, axis: number, largest: boolean): Optional;

  take(indices: NativeTensor, axis: number): Optional;
  takeAlongAxis(indices: NativeTensor, axis: number): Optional;
  nonzero(): Optional;
  tile(): Optional;
  pad(value: NativeTensor): Optional;
  triangle(diagonal: number, lower: boolean): Optional;

  matmul(dtype: number, other: NativeTensor): Optional;
  linear(weight: NativeTensor, bias: Optional): Optional;
  search(queries: NativeTensor, k: number, metric: number, mask: Optional): Optional;

  softmax(axis: number, logarithm: boolean): Optional;
  normalizeLast(centred: boolean, weight: Optional, bias: Optional, epsilon: number): Optional;
  rope(offset: number, base: number, interleaved: boolean): Optional;
  /** NaN stands for the default scale. */
  attention(
    k: NativeTensor,
    v: NativeTensor,
    mask: Optional,
    bias: Optional,
    causal: boolean,
    scale: number,
  ): Optional;
}

export interface CoreModule {
  exchangeAddress(): number;
  stagingAddress(): number;
  errorAddress(): number;
  hasRelaxedSimd(): boolean;
  startWorker(): boolean;
  threadCount(): number;
  configureHeap(maxBytes: number, limit: number): void;
  listAccounts(): void;
  trackAllocations(on: boolean): void;
  listSiteUsage(site: number): void;

  checkShape(): number;
  checkPartialShape(): number;
  areCompatible(): boolean;
  mergeShapes(): void;
  spliceShape(begin: number, end: number): void;
  removeSizes(begin: number, end: number): void;

  nullPointer(elementBytes: number): NativePointer | null;
  allocatePointer(count: number, elementBytes: number): NativePointer | null;
  takeFreedAddress(): number;

  allocate(dtype: number, textBytes: number): Optional;
  zeros(dtype: number): Optional;
  full(dtype: number): Optional;
  eye(dtype: number, size: number): Optional;
  arange(dtype: number, start: number, stop: number, step: number): Optional;
  linspace(dtype: number, start: number, stop: number, count: number): Optional;
  rand(dtype: number, seed: number): Optional;
  randn(dtype: number, seed: number): Optional;
  addPart(part: NativeTensor, position: number): void;
  concat(axis: number): Optional;
  stack(axis: number): Optional;

  takeSecond(): Optional;
  /** The address of the name at a position in the table, or 0 past its end. */
  unaryName(position: number): number;
  binaryName(position: number): number;
}
