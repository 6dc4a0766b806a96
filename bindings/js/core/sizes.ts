/** A 0 is looked for first, since sizes from a file may multiply to infinity before it. */
export function elementCount(shape: readonly number[]): number {
  return shape.includes(0) ? 0 : shape.reduce((count, size) => count * size, 1);
}
