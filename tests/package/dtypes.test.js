import { execute } from '../support/child.js';

test('the declarations carry dtypes, and need no types but those of the language and the DOM', async () => {
  const options = '--ignoreConfig --noEmit --strict --module nodenext --target es2022 --skipDefaultLibCheck';
  const args = ['node_modules/typescript/bin/tsc', ...options.split(' '), 'tests/package/dtypes.ts'];
  expect((await execute(process.execPath, args)).stdout).toBe('');
});
