// Finds the compilers and linters, and installs the missing ones from conda-forge into the user's cache.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { TaskError, announce, findProgram, outputOf } from './process.js';

const EMSCRIPTEN_VERSION = '4.0.9';

/** The first Node with relaxed SIMD, `Float16Array` and `using` all switched on. */
const CURRENT_NODE_MAJOR = 24;

/** Conda packages by prefix. */
const PREFIXES = {
  emscripten: [`emscripten=${EMSCRIPTEN_VERSION}`, `nodejs>=${CURRENT_NODE_MAJOR}`, 'cmake', 'ninja'],
  // The Emscripten package pins Binaryen 117, which lacks options that it passes when optimising.
  binaryen: ['binaryen=121'],
  clang: ['clang-tools=21', 'clangxx=21', 'compiler-rt=21', 'gtest', 'cmake', 'ninja'],
  node20: ['nodejs=20'],
  ruff: ['ruff'],
};

const cache =
  process.env.HALFTENSOR_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'halftensor');

const nodeMajor = Number.parseInt(process.versions.node);

/**
 * The folder of a prefix, which is installed first if any of its packages is missing.
 * @param {keyof typeof PREFIXES} name
 */
export function provision(name) {
  const prefix = join(cache, name);
  const records = join(prefix, 'conda-meta');
  const installed = existsSync(records) ? readdirSync(records) : [];
  const packages = PREFIXES[name];
  const isInstalled = (/** @type {string} */ spec) =>
    installed.some((record) => record.startsWith(spec.replace(/>=.*/, '=').replace('=', '-')));
  if (packages.every(isInstalled)) return prefix;

  const installer = findProgram('micromamba', 'mamba', 'conda');
  if (!installer) {
    throw new TaskError(
      `this step needs ${packages.join(', ')}, which come from conda-forge.\n` +
        'Put micromamba, mamba or conda on PATH, then run the command again. micromamba is one file:\n' +
        'https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html',
    );
  }
  announce(`installing ${packages.join(', ')} into ${prefix}`);
  rmSync(prefix, { recursive: true, force: true });
  const options = ['--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  outputOf(installer, ['create', ...options, ...packages]);
  return prefix;
}

/**
 * The path of a program in a prefix.
 * @param {keyof typeof PREFIXES} prefix
 * @param {string} program
 */
export function tool(prefix, program) {
  return join(provision(prefix), 'bin', program);
}

/** A Node that runs the relaxed SIMD binary. */
export function currentNode() {
  return nodeMajor >= CURRENT_NODE_MAJOR ? process.execPath : tool('emscripten', 'node');
}

/** The oldest Node that the package supports. */
export function oldestNode() {
  return nodeMajor === 20 ? process.execPath : tool('node20', 'node');
}

/** @param {string} emcc */
function isRecent(emcc) {
  const version = outputOf(emcc, ['-dumpversion']);
  return version.localeCompare(EMSCRIPTEN_VERSION, 'en', { numeric: true }) >= 0;
}

/**
 * The environment in which `emcc`, `emcmake`, `em-config`, `cmake` and `ninja` are on PATH.
 * @returns {NodeJS.ProcessEnv}
 */
export function emscriptenEnvironment() {
  const emcc = findProgram('emcc');
  if (emcc && isRecent(emcc) && findProgram('cmake') && findProgram('ninja')) {
    // Embind runs each binary while linking it, the relaxed one too.
    return { EM_NODE_JS: currentNode() };
  }
  return {
    PATH: join(provision('emscripten'), 'bin') + delimiter + process.env.PATH,
    EM_BINARYEN_ROOT: provision('binaryen'),
  };
}
