// Runs the test suites on each build.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { buildNativeTests } from './build/core.js';
import { installDependencies } from './lib/dependencies.js';
import { TaskError, announce, root, run } from './lib/process.js';
import { currentNode, oldestNode } from './lib/toolchain.js';

/**
 * What to run on. With nothing set: this Node, the best binary that it takes, and one thread.
 * @typedef {object} Target
 * @property {string} [binary] `simd` or `relaxed`.
 * @property {string} [threads]
 * @property {boolean} [sanitized]
 * @property {boolean} [skipBuild]
 * @property {string} [node]
 */

/** Slow suites, which `npm run test:all` adds. */
const EVERYWHERE = ['tests/package/consumers/', 'tests/browser/engines/', 'tests/demo/engines.test.js'];
/** Suites that download real models, which only `npm run test:models` runs. */
export const DOWNLOADS = 'tests/models/';

/**
 * Takes the options that choose a target out of `args`.
 * @param {string[]} args
 * @returns {{ target: Target, rest: string[] }}
 */
export function readTarget(args) {
  const options = /** @type {const} */ ({
    binary: { type: 'string' },
    'pool-threads': { type: 'string' },
    sanitized: { type: 'boolean' },
    'skip-build': { type: 'boolean' },
  });
  const { values, tokens } = parseArgs({ args, options, strict: false, tokens: true });
  const taken = tokens.flatMap((token) => {
    if (token.kind !== 'option' || !(token.name in options)) return [];
    return token.inlineValue === false ? [token.index, token.index + 1] : [token.index];
  });
  if (values.binary !== undefined && values.binary !== 'simd' && values.binary !== 'relaxed') {
    throw new TaskError('--binary is simd or relaxed');
  }
  const target = {
    ...(values.binary && { binary: values.binary }),
    ...(values['pool-threads'] && { threads: String(values['pool-threads']) }),
    sanitized: Boolean(values.sanitized),
    skipBuild: Boolean(values['skip-build']),
  };
  return { target, rest: args.filter((_, index) => !taken.includes(index)) };
}

/**
 * Runs Node so that `halftensor` is the target's build, in child processes too.
 * @param {Target} target
 * @param {string[]} args
 */
export function runOnTarget({ binary, threads, sanitized, node }, args) {
  const preloads = [binary === 'simd' && 'without-relaxed-simd.js', sanitized && 'use-sanitized.js'];
  const imports = preloads.flatMap((name) =>
    name ? [`--import=${pathToFileURL(join(root, 'tests/support', name))}`] : [],
  );
  return run(node ?? (binary === 'relaxed' || sanitized ? currentNode() : process.execPath), args, {
    env: {
      NODE_OPTIONS: [process.env.NODE_OPTIONS ?? '', ...imports].join(' '),
      HALFTENSOR_BINARY: sanitized ? 'simd' : binary,
      HALFTENSOR_THREADS: threads,
      HALFTENSOR_SANITIZED: sanitized ? '1' : undefined,
    },
  });
}

/**
 * @param {Target} target
 * @param {string[]} args
 */
export function jest(target, args) {
  const flags = ['--experimental-vm-modules', '--disable-warning=ExperimentalWarning', '--expose-gc'];
  return runOnTarget(target, [...flags, 'node_modules/jest/bin/jest.js', ...args]);
}

/** @param {string[]} folders */
const except = (...folders) => ['--testPathIgnorePatterns', '/node_modules/', DOWNLOADS, ...folders];

/** @param {string[]} args For GoogleTest. */
export async function testCore(args) {
  for (const sanitizer of /** @type {const} */ (['', 'thread'])) {
    announce(`GoogleTest${sanitizer && ' under TSan'}`);
    await run(await buildNativeTests(sanitizer), ['--gtest_brief=1', ...args]);
  }
}

/** Suites that do not depend on the Node that runs them. */
const ONCE = [
  ...['browser', 'demo', 'docs', 'package', 'repository'].map((folder) => `tests/${folder}/`),
  'tests/examples/search-table-in-browser.test.js',
  'tests/node/files/python.test.js',
  'tests/node/vectors/python.test.js',
  'tests/node/files/llama-cpp.test.js',
];

export async function testPackage() {
  announce('Jest on the relaxed SIMD binary, with two threads');
  await jest({ binary: 'relaxed', threads: '2' }, except(...EVERYWHERE));
  announce('Jest on the SIMD128 binary, with one thread, on Node 20');
  await jest({ binary: 'simd', node: oldestNode() }, except(...ONCE));
}

export async function testEverywhere() {
  await installDependencies(join(root, 'tests/package/consumers/tools'));
  announce('Jest on the packed tarball, and in three browser engines');
  await jest({}, EVERYWHERE);
}

export async function testSanitized() {
  announce('Jest under ASan and UBSan');
  await jest({ sanitized: true, threads: '2' }, except(...ONCE));
}
