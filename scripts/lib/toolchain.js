// Finds the compilers and linters, and installs the missing ones.
import { spawnSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { CURRENT_NODE_MAJOR, EMSCRIPTEN_VERSION, folderOf, isInstalled } from './prefixes.js';
import { TaskError, findProgram, outputOf, root } from './process.js';

const nodeMajor = Number.parseInt(process.versions.node);

/**
 * The folder of a prefix, which is installed first if need be.
 * @param {import('./prefixes.js').Prefix} name
 */
export function provision(name) {
  if (!isInstalled(name)) {
    const installer = join(root, 'scripts/lib/install-prefix.js');
    const { status } = spawnSync(process.execPath, [installer, name], { stdio: ['ignore', 2, 2] });
    if (status !== 0) throw new TaskError(`cannot install ${name}`);
  }
  return folderOf(name);
}

/**
 * The path of a program in a prefix.
 * @param {import('./prefixes.js').Prefix} prefix
 * @param {string} program
 */
export function tool(prefix, program) {
  return join(provision(prefix), 'bin', program);
}

/** The folder from which Eigen's headers are included. */
export const eigenHeaders = () => join(provision('eigen'), 'include/eigen3');

/** A Node that runs the relaxed SIMD binary. */
export function currentNode() {
  return nodeMajor >= CURRENT_NODE_MAJOR ? process.execPath : tool('emscripten', 'node');
}

/** A Node 20, the oldest major version that the package supports. */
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
