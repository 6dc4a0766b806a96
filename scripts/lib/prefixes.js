// The conda-forge prefixes in the user's cache.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { exclusively } from './lock.js';
import { TaskError, announce, findProgram, runQuietly } from './process.js';

export const EMSCRIPTEN_VERSION = '4.0.9';

/** The first Node with relaxed SIMD, `Float16Array` and `using` all switched on. */
export const CURRENT_NODE_MAJOR = 24;

const PACKAGES = {
  emscripten: [`emscripten=${EMSCRIPTEN_VERSION}`, `nodejs>=${CURRENT_NODE_MAJOR}`, 'cmake', 'ninja'],
  // The Emscripten package pins Binaryen 117, which lacks options that it passes when optimising.
  binaryen: ['binaryen=121'],
  // Headers only. src/drivers/eigen.h depends on some of this version's insides.
  eigen: ['eigen=5.0'],
  // From 22 on, clang-tidy skips the system headers, which makes it several times faster.
  clang: ['clang-tools=22', 'clangxx=22', 'compiler-rt=22', 'gtest', 'cmake', 'ninja'],
  node20: ['nodejs=20'],
  // The least that `engines` in package.json allows.
  'node20.12': ['nodejs=20.12'],
  // The readers that must open our files, and the sources of the fixtures' expected values.
  python: ['python=3.12', 'numpy', 'scipy', 'ml_dtypes', 'safetensors', 'pytorch-cpu', 'tensorflow-cpu'],
  // The same for GGUF.
  gguf: ['python=3.12', 'gguf', 'ml_dtypes', 'llama.cpp=*=cpu*'],
  ruff: ['ruff'],
};

/** @typedef {keyof typeof PACKAGES} Prefix */

export const cache =
  process.env.HALFTENSOR_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'halftensor');

/** @param {Prefix} name */
export const folderOf = (name) => resolve(cache, name);

/**
 * Lists the prefix's packages. It is written last, so an interrupted install has none.
 * @param {Prefix} name
 */
const receiptOf = (name) => join(folderOf(name), 'installed.txt');

/** @param {Prefix} name */
export function isInstalled(name) {
  return existsSync(receiptOf(name)) && readFileSync(receiptOf(name), 'utf8') === PACKAGES[name].join(' ');
}

/**
 * Installs a prefix afresh, unless another process has done so by the time its turn comes.
 * @param {Prefix} name
 */
export async function install(name) {
  const [folder, packages] = [folderOf(name), PACKAGES[name]];
  const installer = findProgram('micromamba', 'mamba', 'conda');
  if (!installer) {
    throw new TaskError(
      `this step needs ${packages.join(', ')} from conda-forge.\n` +
        'Put micromamba, mamba or conda on PATH, then run the command again. micromamba is one file:\n' +
        'https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html',
    );
  }
  // One lock for all prefixes, since they share the installer's downloads.
  await exclusively(resolve(cache, 'install'), async () => {
    if (isInstalled(name)) return;
    announce(`installing ${packages.join(', ')} into ${folder}`);
    await rm(receiptOf(name), { force: true });
    await rm(folder, { recursive: true, force: true });
    const channel = ['--override-channels', '--channel', 'conda-forge'];
    await runQuietly(installer, ['create', '--yes', '--quiet', '--prefix', folder, ...channel, ...packages]);
    writeFileSync(receiptOf(name), packages.join(' '));
  });
}
