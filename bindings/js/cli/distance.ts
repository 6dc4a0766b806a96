// How far the values of two tensors in files are apart.
import { createHash } from 'node:crypto';
import { scope, where } from '../entries/node.js';
import { readStrings } from '../io/decode.js';
import type { StoredTensor } from '../io/formats/container.js';
import { select } from '../io/selection.js';
import type { Task } from '../io/task.js';
import type { Tensor } from '../tensor/tensor.js';
import { countTrue, rowMajorPieces } from './pieces.js';

export interface Distance {
  /** How many elements differ. NaN equals NaN. */
  differing: number;
  /** `null` for text. It is infinite if only one of a pair is NaN. */
  maxError: number | null;
  /** The root mean square of the errors over that of the first tensor's finite values. */
  relativeRms: number | null;
}

/** Calls back with equally long runs of both, since each file has chunks of its own size. */
async function forEachPair(
  tensors: readonly StoredTensor[],
  task: Task,
  visit: (a: Tensor, b: Tensor) => void,
): Promise<void> {
  const sides = tensors.map((stored) => ({
    pieces: rowMajorPieces(select(stored, task), task),
    piece: undefined as Tensor | undefined,
    used: 0,
  }));
  try {
    for (;;) {
      for (const side of sides) {
        if (side.used < (side.piece?.size ?? 0)) continue;
        side.piece = (await side.pieces.next()).value as Tensor | undefined;
        side.used = 0;
      }
      if (sides.some(({ piece }) => !piece)) return;
      const length = Math.min(...sides.map(({ piece, used }) => piece!.size - used));
      scope(() => {
        const [a, b] = sides.map(({ piece, used }) => piece!.narrow(0, used, length));
        visit(a, b);
      });
      for (const side of sides) side.used += length;
    }
  } finally {
    for (const { pieces } of sides) await pieces.return(undefined);
  }
}

/** No dtype holds both. */
const mixesSigns = (...pair: Tensor[]): boolean =>
  pair.some(({ dtype }) => dtype === 'uint64') && pair.some(({ dtype }) => dtype.startsWith('int'));

/** 64-bit integers are subtracted before they are rounded. The larger less the smaller fits 64 bits without a sign. */
function errorsOf(a: Tensor, b: Tensor): Tensor {
  if (a.dtype !== b.dtype || !a.dtype.endsWith('int64')) {
    const rounded = a.to('float64').sub(b.to('float64')).abs();
    if (!mixesSigns(a, b)) return rounded;
    return where(a.less(0).logicalOr(b.less(0)), rounded, errorsOf(a.to('uint64'), b.to('uint64')));
  }
  return a.maximum(b).sub(a.minimum(b)).bitcast('uint64').to('float64');
}

async function betweenNumbers(tensors: readonly StoredTensor[], task: Task): Promise<Distance> {
  let [differing, maxError, errorLength, length] = [0, 0, 0, 0];
  const lengthOf = (x: Tensor): number => x.norm({ dtype: 'float64' }).item();
  await forEachPair(tensors, task, (a, b) => {
    length = Math.hypot(length, lengthOf(a.nanToNum({ posInf: 0, negInf: 0 })));
    const unequal = mixesSigns(a, b) ? errorsOf(a, b).notEqual(0) : a.notEqual(b);
    const differs = unequal.logicalAnd(a.isNaN().logicalAnd(b.isNaN()).logicalNot());
    const count = countTrue(differs);
    if (count === 0) return;
    const errors = errorsOf(a, b);
    errors.fillWhere(errors.isNaN(), Infinity);
    const counted = where(differs, errors, 0);
    differing += count;
    maxError = Math.max(maxError, Number(counted.max().item()));
    errorLength = Math.hypot(errorLength, lengthOf(counted));
  });
  return { differing, maxError, relativeRms: errorLength && errorLength / length };
}

async function betweenTexts(tensors: readonly StoredTensor[], task: Task): Promise<Distance> {
  const lists: unknown[][] = [];
  for (const stored of tensors) {
    const tensor = await readStrings(select(stored, task), task);
    lists.push(scope(() => tensor.flatten().toArray() as unknown[]));
    tensor.dispose();
  }
  return {
    differing: lists[0].filter((text, i) => text !== lists[1][i]).length,
    maxError: null,
    relativeRms: null,
  };
}

async function digestOf({ input, offset, numBytes }: StoredTensor, task: Task): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of task.counting(input.chunks(offset, offset + numBytes, task))) hash.update(chunk);
  return hash.digest('hex');
}

/** For tensors of one shape. Nothing if their values cannot be compared; of a type that we lack, only equal bytes can. */
export async function distanceBetween(
  a: StoredTensor,
  b: StoredTensor,
  task: Task,
): Promise<Distance | undefined> {
  if (a.dtype && b.dtype) {
    if ((a.dtype === 'string') !== (b.dtype === 'string')) return undefined;
    return (a.dtype === 'string' ? betweenTexts : betweenNumbers)([a, b], task);
  }
  const isAlike = a.typeName === b.typeName && !a.fortran === !b.fortran && !a.bigEndian === !b.bigEndian;
  const isSame = isAlike && (await digestOf(a, task)) === (await digestOf(b, task));
  return isSame ? { differing: 0, maxError: null, relativeRms: null } : undefined;
}
