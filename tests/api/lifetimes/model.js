// Tensors in plain JavaScript: lists of cells, which views share. It knows no strides.

const product = (sizes) => sizes.reduce((count, size) => count * size, 1);

export function coordinatesOf(shape) {
  return shape.reduce(
    (prefixes, size) => prefixes.flatMap((prefix) => Array.from({ length: size }, (_, i) => [...prefix, i])),
    [[]],
  );
}

/** The positions of Python's `range(size)[start:stop:step]`. */
function slicePositions(size, { start, stop, step }) {
  const fromFront = (bound) => (bound < 0 ? bound + size : bound);
  const all = [...Array(size).keys()];
  if (step < 0) all.reverse();
  const isPast = (i, bound) => (step > 0 ? i >= fromFront(bound) : i <= fromFront(bound));
  return all
    .filter((i) => (start === null || isPast(i, start)) && (stop === null || !isPast(i, stop)))
    .filter((_, i) => i % step === 0);
}

export class Model {
  /** `cells` are `{ value }` in row-major order, and `storage` stands for their allocation. */
  constructor(shape, cells, storage = {}, isReadOnly = false) {
    Object.assign(this, { shape, cells, storage, isReadOnly });
  }

  static of(shape, valueAt) {
    return new Model(
      shape,
      Array.from({ length: product(shape) }, (_, i) => ({ value: valueAt(i) })),
    );
  }

  get values() {
    return this.cells.map(({ value }) => value);
  }

  cellAt(coordinates) {
    return this.cells[coordinates.reduce((position, at, axis) => position * this.shape[axis] + at, 0)];
  }

  /** `locate` gives the coordinates here of each element of the view. */
  #view(shape, locate, isReadOnly = this.isReadOnly) {
    const cells = coordinatesOf(shape).map((at) => this.cellAt(locate(at)));
    return new Model(shape, cells, this.storage, isReadOnly);
  }

  #pick(axis, positions) {
    return this.#view(this.shape.with(axis, positions.length), (at) => at.with(axis, positions[at[axis]]));
  }

  slice(axis, bounds) {
    return this.#pick(axis, slicePositions(this.shape[axis], bounds));
  }

  get(position) {
    return this.#view(this.shape.slice(1), (at) => [position, ...at]);
  }

  swapAxes(a, b) {
    const swap = (list) => list.with(a, list[b]).with(b, list[a]);
    return this.#view(swap(this.shape), swap);
  }

  expandDims(axis) {
    return this.#view(this.shape.toSpliced(axis, 0, 1), (at) => at.toSpliced(axis, 1));
  }

  broadcastTo(shape) {
    const own = (at) => at.slice(shape.length - this.shape.length);
    return this.#view(shape, (at) => own(at).map((i, axis) => (this.shape[axis] === 1 ? 0 : i)), true);
  }

  copyFrom(source) {
    const { values } = source.broadcastTo(this.shape);
    this.cells.forEach((cell, i) => (cell.value = values[i]));
  }
}
