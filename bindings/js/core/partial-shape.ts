// Shapes as users give them, checked by the core's rules.
import { checkList, refuse } from './checks.js';
import { TensorError } from './errors.js';
import * as native from './native.generated.js';

/** Sizes in which -1 or `null` is an unknown one, or a `PartialTensorShape`. */
export type PartialShapeLike = readonly (number | null)[] | { readonly dimSizes: readonly number[] | null };

/** Sizes, or a fully defined `PartialTensorShape`. */
export type ShapeLike = readonly number[] | { readonly dimSizes: readonly number[] | null };

function readSizes(op: string, shape: unknown, unknownSize?: number): number[] | null {
  const sizes = typeof shape === 'object' && shape !== null && 'dimSizes' in shape ? shape.dimSizes : shape;
  if (sizes === null && shape !== null) return null;
  return checkList(op, 'a shape', sizes, (item) => {
    const size = item === null ? unknownSize : item;
    // Adding 0 turns -0 into 0.
    return Number.isInteger(size) ? (size as number) + 0 : refuse(op, 'a shape', 'integers', sizes);
  });
}

/**
 * A copy of the sizes, of which only the type is checked.
 * @internal
 */
export function readShape(op: string, shape: unknown): number[] {
  const sizes = readSizes(op, shape);
  if (!sizes) throw new TensorError('SHAPE', `${op}: needs a shape of known rank`);
  return sizes;
}

/**
 * Fails unless a tensor of these sizes holds exactly `count` elements.
 * @internal
 */
export function checkElementCount(
  op: string,
  sizes: readonly number[],
  count: number,
  got = `${count}`,
): void {
  const needed = native.checkShape(op, sizes);
  if (needed !== count)
    throw new TensorError('SHAPE', `${op}: shape [${sizes}] holds ${needed} values, got ${got}`);
}

/**
 * Gives the sizes, with -1 for an unknown one, or `null` for an unknown rank.
 * @internal
 */
export function checkPartialShape(op: string, shape: unknown): number[] | null {
  const sizes = readSizes(op, shape, -1);
  if (!sizes) return null;
  if (sizes.some((size) => size > Number.MAX_SAFE_INTEGER)) {
    throw new TensorError('SHAPE', `${op}: shape [${sizes}] has a size above 2^53 - 1`);
  }
  native.checkPartialShape(op, sizes);
  return sizes;
}

/** @internal */
export function areCompatible(op: string, a: readonly number[] | null, b: readonly number[] | null): boolean {
  return !a || !b || native.areCompatible(op, a, b);
}

/** @internal */
export function formatPartialShape(sizes: readonly number[] | null): string {
  return sizes ? `[${sizes.map((size) => (size < 0 ? '?' : size))}]` : '<unknown>';
}

/** @internal */
export function ensureCompatible(
  op: string,
  shape: readonly number[],
  partial: readonly number[] | null,
): void {
  if (areCompatible(op, shape, partial)) return;
  throw new TensorError('SHAPE', `${op}: shape [${shape}] does not match ${formatPartialShape(partial)}`);
}
