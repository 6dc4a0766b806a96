// Valid arguments for masks, counts, `einsum` and linear algebra, as in calls.js.
import { FLOATS } from '../../api/ops/support/arrays.js';
import { INTEGERS, each } from './operands.js';

const whole = (g, shape) => g.tensor(shape, { dtypes: INTEGERS, keepType: true });
const diagonal = (g) => [
  g.tensor(g.shape({ minRank: 2 })),
  g.options({ offset: g.between(-4, 4), axis2: -1 }),
];
const batchOf = (g) => g.pick([[], [], [1], [2], [0], [2, 3]]);

function einsum(g) {
  const sizes = Object.fromEntries([...'ijkB'].map((letter) => [letter, g.pick([0, 1, 2, 2, 3, 9])]));
  const terms = g.list(g.between(1, 3), () => g.list(g.below(4), () => g.pick(Object.keys(sizes))));
  const batch = g.oneIn(4) ? g.shape({ limit: 4 }) : undefined;
  const text = (letters) => (batch ? '...' : '') + letters.join('');
  const kept = g.shuffled([...new Set(terms.flat())].filter(() => g.oneIn(2)));
  const operands = terms.map((letters) =>
    g.tensor([...(batch ? g.within(batch) : []), ...letters.map((letter) => sizes[letter])], {
      dtypes: FLOATS,
      value: () => g.below(2),
    }),
  );
  return [terms.map(text).join() + (g.oneIn(3) ? '' : `->${text(kept)}`), ...operands];
}

/** Its diagonal outweighs the rest, so it is regular and, by its lower triangle, positive definite. */
function regular(g) {
  const side = g.pick([0, 1, 2, 3, 5, 18, 35]);
  let at = 0;
  const value = () => ((at++ % side ** 2) % (side + 1) === 0 ? 64 : g.below(2));
  return g.tensor([...batchOf(g), side, side], { dtypes: [...FLOATS, ...INTEGERS], writable: true, value });
}

const anyMatrix = (g) =>
  g.tensor([...batchOf(g), g.size(), g.pick([0, 1, 2, 5, 18])], { value: () => g.below(2) });
const rightSide = (g, a) =>
  g.tensor(g.oneIn(2) ? [a.shape.at(-2)] : [...g.within(a.shape.slice(0, -2)), a.shape.at(-2), g.below(6)], {
    value: () => g.below(2),
  });

/** Their results, but for rounding, are what float64 operands give. */
export const ARRAY_CALLS = {
  select(g) {
    const x = g.tensor();
    return [x, g.mask(x.shape.slice(0, g.between(0, x.rank)))];
  },
  roll(g) {
    const x = g.tensor(g.shape({ minRank: 1 }));
    return [x, g.between(-70, 70), g.pick([undefined, g.index(x.rank), g.axes(x.rank)])];
  },
  repeat(g) {
    const x = g.tensor(g.shape({ minRank: 1 }));
    const axis = g.index(x.rank);
    return g.oneIn(2)
      ? [x, g.below(4), g.pick([axis, undefined])]
      : [x, g.indices([x.shape.at(axis)], 3), axis];
  },
  ...each('diagonal trace', diagonal),
  diag: (g) => [g.tensor(g.shape({ rank: g.between(1, 2) })), g.options({ offset: g.between(-4, 4) })],
  meshgrid: (g) => [...g.list(g.between(1, 3), () => g.tensor([g.below(5)])), g.options({ indexing: 'ij' })],
  unique: (g) => [g.tensor()],
  bincount(g) {
    const shape = [g.size()];
    return [g.indices(shape, 9), g.options({ minLength: g.size(), weights: g.tensor(shape) })];
  },
  oneHot: (g) => [g.indices(g.shape(), 5), g.between(5, 9), g.options({ dtype: g.pick(FLOATS) })],
  searchSorted: (g) => [
    g.tensor([g.size()]).sort(),
    g.oneIn(3) ? 0.5 : g.tensor(),
    g.options({ side: 'right' }),
  ],
  ...each('bitwiseNot bitCount', (g) => [whole(g, g.shape())]),
  ...each('bitwiseAnd bitwiseOr bitwiseXor shiftLeft shiftRight', (g) => {
    const shape = g.shape();
    return [whole(g, g.within(shape)), g.oneIn(3) ? g.below(70) : whole(g, g.within(shape))];
  }),
  einsum,
  ...each('linalg.inv linalg.slogdet linalg.cholesky linalg.eigh', (g) => [regular(g)]),
  'linalg.det': (g) => [g.tensor([...batchOf(g), 3, 3])],
  ...each('linalg.qr linalg.svd', (g) => [anyMatrix(g)]),
  'linalg.pinv': (g) => [anyMatrix(g), { rcond: 1e-6 }],
  ...each('linalg.solve linalg.lstsq', (g, name) => {
    const a = name === 'linalg.solve' ? regular(g) : anyMatrix(g);
    return [a, rightSide(g, a)];
  }),
};
