// What each npm script does. docs/development.md describes them.
import { join } from 'node:path';
import { bundle } from './build/bundle.js';
import { buildCore } from './build/core.js';
import { buildDeclarations } from './build/declarations.js';
import { release, sanitized } from './build/variants.js';
import { installDependencies } from './lib/dependencies.js';
import { root, run } from './lib/process.js';
import { currentNode } from './lib/toolchain.js';
import { lint, runsCheck } from './lint.js';
import {
  DOWNLOADS,
  jest,
  readTarget,
  runOnTarget,
  testCore,
  testEverywhere,
  testPackage,
  testSanitized,
} from './test.js';

/** @param {import('./build/variants.js').Variant} variant */
async function build(variant = release) {
  await buildCore(variant);
  await bundle(variant);
}

async function buildPackage() {
  await build();
  await buildDeclarations();
}

async function test() {
  await buildPackage();
  await testCore([]);
  await testPackage();
}

/**
 * A task that builds, then runs a script on the build that its arguments choose.
 * @param {string} script
 */
const stressTask = (script) => async (/** @type {string[]} */ args) => {
  const { target, rest } = readTarget(args);
  if (!target.skipBuild) await build(target.sanitized ? sanitized : release);
  await runOnTarget({ binary: 'relaxed', ...target }, [script, ...rest]);
};

const vite = join(root, 'node_modules/vite/bin/vite.js');

/** @type {Record<string, (args: string[]) => Promise<void>>} */
export const tasks = {
  build: buildPackage,
  'build:wasm': () => build(),
  'build:js': (args) => bundle(args.includes('--sanitized') ? sanitized : release),
  'build:sanitized': () => build(sanitized),

  async start(args) {
    await build();
    // npm has moved to the repository, but the user's paths start where they typed the command.
    const cwd = process.env.INIT_CWD ?? root;
    await run(process.execPath, [join(root, 'examples/search-table.js'), ...args], { cwd });
  },
  async demo(args) {
    await build();
    await run(process.execPath, [vite, 'web', ...args]);
  },
  async 'build:demo'(args) {
    await build();
    await run(process.execPath, [vite, 'build', 'web', ...args]);
  },
  async bench(args) {
    await build();
    await installDependencies(join(root, 'tests/bench/peers'));
    await run(currentNode(), ['tests/bench/run.js', ...args]);
  },

  async jest(args) {
    const { target, rest } = readTarget(args);
    await jest(target, rest);
  },
  'test:core': testCore,
  test,
  async 'test:all'(args) {
    if (!args.includes('--after-test')) await test();
    await testEverywhere();
    await build(sanitized);
    await testSanitized();
  },
  async 'test:models'(args) {
    await build();
    await jest({ binary: 'relaxed' }, [DOWNLOADS, ...args]);
  },
  'test:exhaustive': stressTask('tests/accuracy/exhaustive.js'),
  fuzz: stressTask('tests/fuzz/run.js'),
  soak: stressTask('tests/soak/run.js'),

  async lint(args) {
    // The type checker reads what the build generates.
    if (runsCheck('tsc', args)) await buildPackage();
    await lint(args);
  },
  async api(args) {
    await buildPackage();
    // Imported late, as it loads the TypeScript compiler.
    const { writeApi } = await import('./api/write.js');
    writeApi({ allowRemovals: args.includes('--allow-removals') });
  },
};
