import { readableType } from '../core/arrays.js';
import { type DType, isFloat } from '../core/dtypes.js';
import { TensorError } from '../core/errors.js';
import { core } from '../core/module.js';
import { scope } from '../lifetime/scope.js';
import { arePlainNumbers, beside } from './array-arguments.js';
import { type Label, readEquation } from './equation.js';
import * as native from './native.generated.js';
import type { PromotedAll } from './result-types.js';
import { type Tensor, checkTensors, isTensor, nativeOf } from './tensor.js';
import { copyAs } from './transfer.js';
import type { TensorLike } from './types.js';

const op = 'einsum';

/** Choosing their order takes time with the cube of their number. NumPy has the same limit. */
const MOST_OPERANDS = 64;

const MANY_DOTS = 8;

interface Term {
  readonly tensor: Tensor;
  readonly labels: readonly Label[];
}

function sizesOf(terms: readonly Term[]): Map<Label, number> {
  const sizes = new Map<Label, number>();
  for (const { tensor, labels } of terms) {
    tensor.shape.forEach((size, axis) => {
      const label = labels[axis];
      const known = sizes.get(label) ?? 1;
      const broadcasts = size === 1 || known === 1 || size === known;
      if (!broadcasts || size !== tensor.shape[labels.indexOf(label)]) {
        const shapes = terms.map((term) => `[${term.tensor.shape}]`).join(', ');
        throw new TensorError(
          'SHAPE',
          `${op}: the sizes of ${typeof label === 'string' ? label : '...'} differ in ${shapes}`,
        );
      }
      sizes.set(label, size === 1 ? known : size);
    });
  }
  return sizes;
}

/** A view with each label once, and with none of size 1, since those broadcast. */
function simplified({ tensor, labels }: Term): Term {
  const first = labels.findIndex((label, axis) => labels.lastIndexOf(label) > axis);
  if (first < 0)
    return { tensor: tensor.squeeze(), labels: labels.filter((_, axis) => tensor.shape[axis] !== 1) };
  const last = labels.lastIndexOf(labels[first]);
  return simplified({
    tensor: native.diagonal(op, tensor, 0, first, last),
    labels: [...labels.filter((_, axis) => axis !== first && axis !== last), labels[first]],
  });
}

function summed(term: Term, isNeeded: (label: Label) => boolean, dtype: DType): Term {
  const { tensor, labels } = term;
  const axes = labels.flatMap((label, axis) => (isNeeded(label) ? [] : [axis]));
  if (axes.length === 0) return term;
  const sum = native.reduce(
    op,
    tensor,
    dtype === 'bool' ? 'any' : 'sum',
    axes,
    false,
    dtype === 'bool' ? undefined : dtype,
    0,
    false,
  );
  return { tensor: sum, labels: labels.filter(isNeeded) };
}

class Contraction {
  readonly #sizes: Map<Label, number>;

  constructor(
    terms: readonly Term[],
    private readonly output: readonly Label[],
  ) {
    this.#sizes = sizesOf(terms);
  }

  #count(labels: Iterable<Label>): number {
    return [...labels].reduce<number>((count, label) => count * this.#sizes.get(label)!, 1);
  }

  /** The term's axes in the order of the groups, and each group as one. A label that it lacks has size 1. */
  #arranged({ tensor, labels }: Term, groups: readonly (readonly Label[])[]): Tensor {
    const own = groups.map((group) => group.filter((label) => labels.includes(label)));
    const axes = own.flat().map((label) => labels.indexOf(label));
    return native.reshape(
      op,
      tensor.transpose(axes),
      own.map((group) => this.#count(group)),
    );
  }

  /** The labels that the result or another term still needs. */
  #needs(terms: readonly Term[], ...apart: Term[]): (label: Label) => boolean {
    return (label) =>
      this.output.includes(label) ||
      terms.some((term) => !apart.includes(term) && term.labels.includes(label));
  }

  /** Greedily: the pair that leaves the least in memory, and of such the one with the fewest multiplications. */
  #bestPair(terms: readonly Term[]): [Term, Term] {
    const choices = terms.flatMap((a, i) =>
      terms.slice(i + 1).map((b) => {
        const labels = [...new Set([...a.labels, ...b.labels])];
        const growth = this.#count(labels.filter(this.#needs(terms, a, b))) - a.tensor.size - b.tensor.size;
        return { pair: [a, b] as [Term, Term], growth, work: this.#count(labels) };
      }),
    );
    return choices.sort((a, b) => a.growth - b.growth || a.work - b.work)[0].pair;
  }

  #product(a: Term, b: Term, isNeeded: (label: Label) => boolean, dtype: DType): Term {
    const place = (label: Label) => this.output.indexOf(label);
    const ownOf = (one: Term, other: Term) => one.labels.filter((label) => !other.labels.includes(label));
    // So that the result needs no transposing.
    if (place(ownOf(b, a)[0]) < place(ownOf(a, b)[0])) [a, b] = [b, a];
    const [rows, columns] = [ownOf(a, b), ownOf(b, a)];
    const shared = a.labels.filter((label) => b.labels.includes(label));
    const depth = shared.filter((label) => !isNeeded(label));
    const batches = shared.filter(isNeeded).sort((x, y) => place(x) - place(y));
    const labels = [...batches, ...rows, ...columns];
    const apart = (some: readonly Label[]) => some.map((label) => [label]);
    if (depth.length === 0 && a.tensor.dtype === dtype && b.tensor.dtype === dtype) {
      return {
        tensor: native.binary(op, this.#arranged(a, apart(labels)), 'mul', this.#arranged(b, apart(labels))),
        labels,
      };
    }
    // Many dot products would each pay for the start of a matrix product.
    if (rows.length + columns.length === 0 && this.#count(batches) >= MANY_DOTS) {
      const wide = readableType(dtype);
      const all = [...batches, ...depth];
      const [x, y] = [a, b].map((term) => this.#arranged(term, apart(all)));
      const terms = native.binary(op, x.dtype === wide ? x : copyAs(op, x, wide), 'mul', y);
      return summed({ tensor: terms, labels: all }, isNeeded, wide);
    }
    const left = this.#arranged(a, [...apart(batches), rows, depth]);
    const right = this.#arranged(b, [...apart(batches), depth, columns]);
    return {
      tensor: native.reshape(
        op,
        native.matmul(op, left, right, dtype),
        labels.map((label) => this.#sizes.get(label)!),
      ),
      labels,
    };
  }

  /** Only the last step rounds to a narrow float. */
  run(given: readonly Term[], dtype: DType): Tensor {
    const wide = readableType(dtype);
    const views = given.map(simplified);
    let terms = views.map((term) => summed(term, this.#needs(views, term), wide));
    while (terms.length > 1) {
      const [a, b] = this.#bestPair(terms);
      const product = this.#product(a, b, this.#needs(terms, a, b), terms.length > 2 ? wide : dtype);
      terms = [...terms.filter((term) => term !== a && term !== b), product];
    }
    const result = this.#arranged(
      terms[0],
      this.output.map((label) => [label]),
    );
    const isOwn = terms[0] !== views[0] && result.dtype === dtype && result.isContiguous;
    return isOwn ? result : copyAs(op, result, dtype);
  }
}

/** The dtype of their product, found by multiplying nothing. Plain numbers have no say beside a float. */
function promoted(given: readonly TensorLike[], tensors: readonly Tensor[]): DType {
  const typed = tensors.filter((_, i) => !arePlainNumbers(given[i]));
  const empties = (typed.some(({ dtype }) => isFloat(dtype)) ? typed : tensors).map(({ dtype }) =>
    native.zeros(op, dtype, [0]),
  );
  return empties.reduce((a, b) => native.binary(op, a, 'mul', b), empties[0]).dtype;
}

/**
 * Sums of products in Einstein's notation, as in NumPy: `einsum('bij,bjk->bik', a, b)`. Operands are multiplied two at
 * a time, in an order that keeps the results on the way small. The dtype is that of `mul`, and the result is never a view.
 */
export function einsum<Operands extends readonly TensorLike[]>(
  equation: string,
  ...operands: Operands
): Tensor<PromotedAll<Operands>> {
  core(op);
  if (operands.length > MOST_OPERANDS)
    throw new TensorError(
      'ARGUMENT',
      `${op}: takes at most ${MOST_OPERANDS} operands, got ${operands.length}`,
    );
  return scope(() => {
    const tensors = checkTensors(
      op,
      'the operands',
      operands.map((operand) => beside(op, operands.find(isTensor), operand)),
    );
    for (const tensor of tensors) nativeOf(op, tensor);
    const { inputs, output } = readEquation(
      op,
      equation,
      tensors.map(({ shape }) => shape),
    );
    const terms = tensors.map((tensor, i) => ({ tensor, labels: inputs[i] }));
    return new Contraction(terms, output).run(terms, promoted(operands, tensors)) as Tensor<
      PromotedAll<Operands>
    >;
  });
}
