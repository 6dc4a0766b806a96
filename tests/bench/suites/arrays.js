// Linear algebra, sorting, `einsum` and `put`, against the NumPy-like peers. Usage: node arrays.js [PATTERN]
import * as ht from 'halftensor';
import { raceOne, startEntrants } from '../race.js';
import { heading, RACE_COLUMNS, raceRow } from '../table.js';

const matrix = (side, dtype, derive) => ({ shape: [side, side], dtype, derive });
// So well conditioned that peers who compute in float32 agree with us.
const dominant = (x) => x.add(ht.eye(x.shape[0]).mul(4 * Math.sqrt(x.shape[0])));
const symmetric = (x) => x.add(x.T);
const positions = (count) => (x) => ht.randint(0, count, x.shape, { seed: 1 });

function keeping(kept, ...others) {
  for (const array of others) array.dispose();
  return kept;
}

// Each gives vectors as well, but their signs are free, so the values are what is compared.
const factorisations = (side, dtype) => [
  {
    name: `\`solve\`, ${dtype} ${side} x ${side}`,
    operands: [matrix(side, dtype, dominant), { shape: [side], dtype }],
    call: (a, b) => ht.linalg.solve(a, b),
    theirs: {
      numpyTs: (np, a, b) => np.linalg.solve(a, b),
      jax: (np, a, b) => np.linalg.solve(a, b),
      failsInJit: true,
    },
  },
  {
    name: `\`eigh\`, ${dtype} ${side} x ${side}`,
    operands: [matrix(side, dtype, symmetric)],
    call: (a) => ht.linalg.eigh(a).values,
    theirs: {
      numpyTs: (np, a) => keeping(...Object.values(np.linalg.eigh(a))),
      jax: (np, a) => np.linalg.eigh(a),
    },
    compared: 0,
  },
  {
    name: `\`svd\`, ${dtype} ${side} x ${side}`,
    operands: [matrix(side, dtype, dominant)],
    call: (a) => ht.linalg.svd(a).s,
    theirs: {
      numpyTs(np, a) {
        const { u, s, vt } = np.linalg.svd(a, false);
        return keeping(s, u, vt);
      },
      jax: (np, a) => np.linalg.svd(a, { fullMatrices: false }),
    },
    compared: 1,
  },
];

const sort = (shape) => ({
  name: `\`sort\` of [${shape.join(', ')}]`,
  operands: [{ shape }],
  call: (x) => x.sort(),
  theirs: { numpyTs: (np, x) => np.sort(x), jax: (np, x) => np.sort(x) },
});

function einsum(equation, ...shapes) {
  const call = (np, ...operands) => np.einsum(equation, ...operands);
  return {
    name: `\`einsum('${equation}')\` of ${shapes.map((shape) => `[${shape.join(', ')}]`).join(', ')}`,
    operands: shapes.map((shape) => ({ shape })),
    call: (...operands) => call(ht, ...operands),
    theirs: { numpyTs: call, jax: call },
  };
}

/** Both write in place, and give a view. jax-js has no scatter. */
const put = (count, length) => ({
  name: `\`put\` of ${count.toLocaleString('en')} values among ${length.toLocaleString('en')}`,
  operands: [{ shape: [length] }, { shape: [count], derive: positions(length) }, { shape: [count] }],
  call: (x, indices, values) => x.put(indices, values).slice(':'),
  theirs: {
    numpyTs(np, x, indices, values) {
      np.put(x, indices.data, values);
      return { data: x.data };
    },
  },
});

const WORKS = [
  ...factorisations(384, 'float32'),
  ...factorisations(384, 'float64').slice(0, 1),
  ...factorisations(32, 'float32'),
  ...factorisations(4, 'float32'),
  ...[[1_000_000], [1000, 1000], [100]].map(sort),
  einsum('bij,bjk->bik', [16, 128, 128], [16, 128, 128]),
  einsum('bhid,bhjd->bhij', [2, 8, 128, 64], [2, 8, 128, 64]),
  einsum('ij,jk,k->i', [256, 256], [256, 256], [256]),
  einsum('nd,nd->n', [10_000, 96], [10_000, 96]),
  einsum('ij,jk->ik', [4, 4], [4, 4]),
  put(1_000_000, 1_000_000),
  put(10, 100),
];

const entrants = await startEntrants();
heading(`Arrays, Node ${process.versions.node}, one thread`, ...RACE_COLUMNS);
for (const work of WORKS.filter(({ name }) => new RegExp(process.argv[2] ?? '').test(name))) {
  raceRow(await raceOne({ ...work, peers: ['jax-js', 'numpy-ts'], target: 1 }, entrants));
}
