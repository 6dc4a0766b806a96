import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as ht from 'halftensor';
import { DTYPES } from '../fuzz/api/operands.js';
import { execute } from '../support/child.js';

async function compile(file) {
  const options = '--ignoreConfig --noEmit --strict --module nodenext --target es2022 --skipDefaultLibCheck';
  const args = ['node_modules/typescript/bin/tsc', ...options.split(' '), file];
  return (await execute(process.execPath, args)).stdout;
}

test('the declarations carry dtypes, and need no types but those of the language and the DOM', async () => {
  expect(await compile('tests/package/dtypes.ts')).toBe('');
});

const OF_ONE =
  `abs square sqrt floor round relu gelu softmax normalize layerNorm sum prod cumsum mean norm variance
  std logSumExp max sort elu hardSwish rfft tan asinh bitwiseNot bitCount nanToNum median cumprod cummax diff diag trace`.split(
    /\s+/,
  );

function expressions() {
  const all = [];
  for (const a of DTYPES) {
    all.push(...OF_ONE.map((name) => `${a}.${name}()`));
    const image = `${a}.expandDims(0)`;
    all.push(
      `${image}.conv1d(${image})`,
      `${image}.maxPool2d(1)`,
      `${image}.avgPool2d(1)`,
      `${a}.groupNorm(1)`,
    );
    all.push(`${a}.resize([2, 2])`, `${a}.resize([2, 2], { mode: 'nearest' })`, `${a}.stft(1)`);
    all.push(
      `${a}.T`,
      `${a}.unique().values`,
      `${a}.quantile(0.5)`,
      `ht.meshgrid(${a}, bool)[0]`,
      `ht.einsum('ij', ${a})`,
    );
    all.push(
      `ht.linalg.det(${a})`,
      `ht.linalg.svd(${a}).s`,
      `bool.get(0).bincount({ weights: ${a}.get(0) })`,
    );
    for (const array of ['new Float32Array(1)', 'new Int16Array(1)', '[true]', '[2n]'])
      all.push(`${a}.mul(${array})`, `${a}.matmul(${array})`, `ht.where(bool, ${a}, ${array})`);
    if (a.includes('float'))
      all.push(
        `${a}.add([0.5])`,
        `${a}.matmul([1])`,
        `ht.where(bool, [1], ${a})`,
        `ht.linalg.solve(${a}, [1])`,
        `ht.einsum('ij,j', ${a}, [1])`,
        `ht.einsum('j,ij', [1], ${a})`,
      );
    for (const scalar of ['2', '0.5', '2n', 'true']) {
      all.push(...['add', 'div', 'pow', 'clip', 'rdiv', 'hypot'].map((name) => `${a}.${name}(${scalar})`));
      all.push(`ht.where(bool, ${a}, ${scalar})`, `ht.where(bool, ${scalar}, ${a})`);
    }
    for (const b of DTYPES) {
      all.push(
        ...['add', 'div', 'mod', 'matmul', 'linear', 'atan2', 'bitwiseOr', 'shiftLeft'].map(
          (name) => `${a}.${name}(${b})`,
        ),
      );
      all.push(`ht.where(bool, ${a}, ${b})`, `ht.einsum('ij,jk', ${a}, ${b})`, `ht.linalg.solve(${a}, ${b})`);
    }
  }
  for (const a of ['2', '2n', 'true']) {
    all.push(
      `ht.tensor([[${a}]])`,
      `ht.full([1], ${a})`,
      ...['0.5', '3n', 'false'].map((b) => `ht.where(bool, ${a}, ${b})`),
    );
  }
  const arrays = 'Float32 Float64 Int8 Uint16 BigInt64 BigUint64'.split(' ');
  return [...all, ...arrays.map((name) => `ht.tensor(new ${name}Array(1))`)];
}

// The dtypes that the library gives are checked against NumPy's in tests/api/ops.
test('the declared dtype of a result is the one that it has', async () => {
  await ht.init();
  const operands = DTYPES.map((dtype) => `const ${dtype} = ht.ones([1, 1], { dtype: '${dtype}' });`).join('');
  const checks = expressions().flatMap((expression) => {
    try {
      const dtype = ht.scope(() => new Function('ht', `${operands} return ${expression}.dtype`)(ht));
      return `same(${expression}.dtype)<'${dtype}'>(true);`;
    } catch (error) {
      if (error.code !== 'DTYPE') throw error;
      return [];
    }
  });
  expect(checks.length).toBeGreaterThan(1800);

  // Within the package, so that its name resolves.
  const folder = mkdtempSync('build/dtypes-');
  try {
    const file = join(folder, 'results.ts');
    const same = 'declare function same<A>(value: A): <B>(is: [A, B] extends [B, A] ? true : false) => void;';
    writeFileSync(file, [`import * as ht from 'halftensor';`, same, operands, ...checks].join('\n'));
    expect(await compile(file)).toBe('');
  } finally {
    rmSync(folder, { recursive: true });
  }
});
