// Factors are judged by what they must satisfy. The results that are unique are in the differential fixtures.
import * as ht from 'halftensor';
import { expectRefusal, scopedTest } from '../tensor/support.js';

const { linalg } = ht;
const float64 = { dtype: 'float64' };
const random = (shape, seed = 1) => ht.randn(shape, { seed, ...float64 });
const turned = (x) => x.swapAxes(-1, -2);
const largest = (x) => (x.size === 0 ? 0 : x.abs().max().item());
const graded = (count, decades) => ht.linspace(0, -decades * Math.LN10, count, float64).exp();

/** A backward stable method errs by a few roundings for each row or column. */
const tolerance = (a) => 10 * Math.max(...a.shape.slice(-2), 1) * 2 ** -52;

function expectNear(actual, wanted, scale, a) {
  expect(actual.shape).toEqual(wanted.shape);
  expect(largest(actual.sub(wanted))).toBeLessThanOrEqual(tolerance(a) * scale);
}

function expectOrthonormalColumns(q, a) {
  const products = turned(q).matmul(q);
  expectNear(products, ht.eye(q.shape.at(-1)).broadcastTo(products.shape), 1, a);
}

const KINDS = {
  random: (m, n) => random([m, n]),
  'rank 2': (m, n) => random([m, 2]).matmul(random([2, n], 2)),
  zeros: (m, n) => ht.zeros([m, n], float64),
  ones: (m, n) => ht.ones([m, n], float64),
  'equal singular values': (m, n) => ht.eye(Math.max(m, n), float64).slice(`:${m}`, `:${n}`).flip(0),
  'graded rows': (m, n) => random([m, n]).mul(graded(m, 30).expandDims(1)),
  'graded columns': (m, n) => random([m, n]).mul(graded(n, 200).flip()),
  Hilbert: (m, n) =>
    ht
      .arange(1, m + 1, 1, float64)
      .expandDims(1)
      .add(ht.arange(n))
      .reciprocal(),
  huge: (m, n) => random([m, n]).mul(1e300),
  tiny: (m, n) => random([m, n]).mul(1e-300),
  batched: (m, n) => turned(random([2, 2, n, m])),
  'no batch': (m, n) => random([0, m, n]),
};
// Eigen works in blocks from 17, 32 and 48 columns on.
const SIDES = [0, 1, 2, 3, 16, 17, 33, 70];
const OBLONG = [
  [0, 3],
  [3, 0],
  [1, 5],
  [5, 1],
  [9, 4],
  [4, 9],
  [150, 51],
  [51, 150],
];
const SHAPES = [...SIDES.map((side) => [side, side]), ...OBLONG];

for (const [kind, make] of Object.entries(KINDS)) {
  describe(`a matrix that is ${kind}`, () => {
    scopedTest('qr', () => {
      for (const a of SHAPES.map((shape) => make(...shape))) {
        const { q, r } = linalg.qr(a);
        expectOrthonormalColumns(q, a);
        expect(r.equals(r.triu())).toBe(true);
        expectNear(q.matmul(r), a, largest(a), a);
      }
    });

    scopedTest('svd', () => {
      for (const a of SHAPES.map((shape) => make(...shape))) {
        const { u, s, vh } = linalg.svd(a);
        expectOrthonormalColumns(u, a);
        expectOrthonormalColumns(turned(vh), a);
        expect([s.shape.at(-1), s.equals(s.abs().sort({ descending: true }))]).toEqual([
          Math.min(...a.shape.slice(-2)),
          true,
        ]);
        expectNear(u.mul(s.expandDims(-2)).matmul(vh), a, largest(s), a);
      }
    });

    scopedTest('eigh, which reads only the lower triangle', () => {
      for (const a of SIDES.map((side) => make(side, side))) {
        const symmetric = a.tril().add(turned(a.tril(-1)));
        const { values, vectors } = linalg.eigh(a.tril().add(ht.full(a.shape, NaN).triu(1)));
        expectOrthonormalColumns(vectors, a);
        expect(values.equals(values.sort())).toBe(true);
        expectNear(symmetric.matmul(vectors), vectors.mul(values.expandDims(-2)), largest(values), a);
      }
    });

    scopedTest('lstsq leaves a residual that no column can reduce', () => {
      for (const a of SHAPES.map((shape) => make(...shape))) {
        const b = random([a.shape.at(-2), 3], 3);
        const x = linalg.lstsq(a, b);
        const size = largest(linalg.svd(a).s);
        const slope = turned(a)
          .div(size || 1)
          .matmul(a.matmul(x).sub(b));
        expectNear(slope, ht.zeros(x.shape), Math.sqrt(b.shape[0]) * (size * largest(x) + largest(b)), a);
      }
    });

    scopedTest('solve leaves a small residual, or finds it singular', () => {
      for (const a of SIDES.map((side) => make(side, side))) {
        const b = a.matmul(random([a.shape.at(-1), 5], 3));
        if (linalg.slogdet(a).sign.equal(0).any().item()) {
          expect(kind).toMatch(/rank 2|zeros|ones|Hilbert/);
          expectRefusal('ARGUMENT', () => linalg.solve(a, b), /is singular/);
          continue;
        }
        const x = linalg.solve(a, b);
        expectNear(a.matmul(x), b, largest(a) * largest(x), a);
      }
    });
  });
}

scopedTest('cholesky gives a root, at any scale', () => {
  for (const side of [...SIDES, 150]) {
    const half = random([2, side, side + 3]);
    const scales = graded(side, 100).mul(1e50);
    const plain = half.matmul(turned(half));
    const root = linalg.cholesky(plain.mul(scales).mul(scales.expandDims(1)).tril());
    expect(root.equals(root.tril())).toBe(true);
    const unscaled = root.div(scales.expandDims(1));
    expectNear(unscaled.matmul(turned(unscaled)), plain, largest(plain), plain);
  }
});

scopedTest('small singular values are found, which the square of the matrix would lose', () => {
  const [left, right] = [random([60, 40]), random([40, 40])].map((x) => linalg.qr(x).q);
  const values = graded(40, 14);
  const a = left.mul(values).matmul(right);
  expectNear(linalg.svd(a).s, values, 0.1, a);
});

scopedTest('a determinant overflows only if its value does', () => {
  const a = ht.tensor([1e300, -1e300, 1e-300, 3e-300], float64).diag();
  expect(linalg.det(a).item()).toBeCloseTo(-3, 14);
  const { sign, logDet } = linalg.slogdet(ht.eye(5, float64).mul(-1e300));
  expect(sign.item()).toBe(-1);
  expect(logDet.item()).toBeCloseTo(1500 * Math.LN10, 10);
});

scopedTest('NaN and infinity pass through an elimination, and are refused by an iteration', () => {
  for (const [side, value] of [2, 40, 70].flatMap((side) => [NaN, Infinity].map((value) => [side, value]))) {
    const a = ht
      .eye(side, float64)
      .add(0.01)
      .setFloat(value, side - 1, 0);
    const b = ht.ones([side]);
    for (const name of ['eigh', 'svd', 'pinv', 'cholesky'])
      expectRefusal('ARGUMENT', () => linalg[name](a), /NaN or infinity/);
    expectRefusal('ARGUMENT', () => linalg.lstsq(a, b), /NaN or infinity/);
    expect([linalg.qr(a).r, linalg.det(a)].map((x) => x.isFinite().all().item())).toEqual([false, false]);
    const solved = [linalg.solve(a, b), linalg.inv(a)];
    expect(solved.map((x) => x.shape)).toEqual([[side], [side, side]]);
    if (Number.isNaN(value)) expect(solved.map((x) => x.isNaN().any().item())).toEqual([true, true]);
    expect(linalg.lstsq(ht.eye(side), a).isFinite().all().item()).toBe(false);
  }
});

scopedTest('a refusal names the matrix and the shapes', () => {
  const batch = ht.stack([ht.eye(2), ht.eye(2).neg(), ht.ones([2, 2])]);
  const [oblong, vector, text] = [ht.ones([2, 3]), ht.ones([3]), ht.tensor([['a']])];
  expectRefusal('ARGUMENT', () => linalg.inv(batch), /^inv: matrix 2 of \[3, ?2, ?2\] is singular$/);
  expectRefusal('ARGUMENT', () => linalg.cholesky(batch), /matrix 1 of .* not positive definite/);
  expectRefusal('SHAPE', () => linalg.det(oblong), /needs square matrices, got \[2, ?3\]/);
  expectRefusal('SHAPE', () => linalg.svd(vector), /at least two axes/);
  expectRefusal('SHAPE', () => linalg.solve(batch, vector), /\[3, ?2, ?2\] and \[3\]/);
  expectRefusal('DTYPE', () => linalg.qr(text));
  expectRefusal('ARGUMENT', () => linalg.pinv(oblong, { rcond: -1 }), /rcond/);
  expectRefusal('ARGUMENT', () => linalg.inv(batch, 1), /takes at most/);
});
