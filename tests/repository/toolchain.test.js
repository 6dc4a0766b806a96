// Provisioning, with a stand-in for micromamba that logs its runs.
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execute } from '../support/child.js';

const INSTALLER = `#!${process.execPath}
  const fs = require('node:fs');
  const prefix = process.argv[process.argv.indexOf('--prefix') + 1];
  fs.appendFileSync(__dirname + '/runs', '.');
  fs.mkdirSync(prefix);
  fs.writeFileSync(prefix + '/first', '');
  if (process.env.INTERRUPT) process.kill(process.pid, 'SIGKILL');
  setTimeout(() => fs.writeFileSync(prefix + '/last', ''), 500);`;

const WHOLE = ['first', 'installed.txt', 'last'];

let folder;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'halftensor-toolchain-'));
  writeFileSync(join(folder, 'micromamba'), INSTALLER, { mode: 0o755 });
});
afterEach(() => rmSync(folder, { recursive: true }));

/** Provisions in a new process, and gives the files that the prefix holds when that returns. */
async function provision(env) {
  const source = `import('./scripts/lib/toolchain.js').then(({ provision }) => console.log(provision('ruff')))`;
  const { stdout } = await execute(process.execPath, ['--eval', source], {
    env: { PATH: folder, HALFTENSOR_CACHE: join(folder, 'cache'), ...env },
  });
  return readdirSync(stdout.trim()).sort();
}

const runs = () => readFileSync(join(folder, 'runs'), 'utf8').length;

test('processes that start together share one install', async () => {
  expect(await Promise.all([provision(), provision(), provision()])).toEqual([WHOLE, WHOLE, WHOLE]);
  expect(runs()).toBe(1);
});

test('an interrupted install is redone, also when it left its lock behind', async () => {
  await expect(provision({ INTERRUPT: '1' })).rejects.toThrow(/cannot install ruff/);
  const lock = join(folder, 'cache/install.lock');
  mkdirSync(lock);
  utimesSync(lock, 0, 0);
  expect(await provision()).toEqual(WHOLE);
  expect(runs()).toBe(2);
});

test('with no installer, the message says how to get one', async () => {
  rmSync(join(folder, 'micromamba'));
  await expect(provision()).rejects.toThrow(/Put micromamba, mamba or conda on PATH/);
});
