// Formatters, linters and type checks.
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { TaskError, announce, outputOf, root, run } from './lib/process.js';
import { sourceFiles } from './lib/source-files.js';
import { eigenHeaders, emscriptenEnvironment, tool } from './lib/toolchain.js';

/**
 * @param {string} name
 * @param {string[]} args
 */
const npmTool = (name, ...args) => run(join(root, 'node_modules/.bin', name), args);

/** @param {string[]} files */
async function clangTidy(files) {
  const sysroot = join(outputOf('em-config', ['CACHE'], { env: emscriptenEnvironment() }), 'sysroot');
  const flags = [
    ...[
      '--target=wasm32-unknown-emscripten',
      `--sysroot=${sysroot}`,
      '-isystem',
      `${sysroot}/include/compat`,
    ],
    `-resource-dir=${outputOf(tool('clang', 'clang'), ['-print-resource-dir'])}`,
    ...[
      '-std=c++20',
      '-Isrc',
      `-isystem${eigenHeaders()}`,
      '-pthread',
      '-fwasm-exceptions',
      '-msimd128',
      '-mrelaxed-simd',
      '-Wall',
      '-Wextra',
    ],
  ];
  const queue = [...files];
  let failures = 0;
  const drain = async () => {
    for (let file; (file = queue.pop());) {
      const own = file.includes('/describe/') ? ['-Ibindings/embind', '-DHALFTENSOR_DESCRIBE'] : [];
      await run(tool('clang', 'clang-tidy'), ['--quiet', file, '--', ...flags, ...own]).catch(
        () => failures++,
      );
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, drain));
  if (failures) throw new TaskError(`clang-tidy has findings in ${failures} files`);
}

/** @type {Record<string, (fix: boolean, paths: string[]) => Promise<void>>} */
const CHECKS = {
  'clang-format': (fix) =>
    run(tool('clang', 'clang-format'), [
      ...(fix ? ['-i'] : ['--dry-run', '--Werror']),
      ...sourceFiles('*.cpp', '*.h'),
    ]),
  'clang-tidy': (_, paths) => clangTidy(paths.length ? paths : sourceFiles('src/*.cpp', 'bindings/*.cpp')),
  prettier: (fix) => npmTool('prettier', fix ? '--write' : '--check', '--log-level=warn', '.'),
  eslint: (fix) => npmTool('eslint', '--max-warnings=0', ...(fix ? ['--fix'] : [])),
  async tsc() {
    for (const project of sourceFiles('tsconfig.json', '*/tsconfig.json'))
      await npmTool('tsc', '-p', project);
  },
  async ruff(fix) {
    await run(tool('ruff', 'ruff'), ['check', '--quiet', ...(fix ? ['--fix'] : [])]);
    await run(tool('ruff', 'ruff'), ['format', ...(fix ? [] : ['--check']), ...sourceFiles('*.py')]);
  },
};

/** @param {string[]} args */
function checksNamedIn(args) {
  const names = args.filter((arg) => arg !== '--fix' && !arg.endsWith('.cpp'));
  return names.length ? names : Object.keys(CHECKS);
}

/**
 * @param {string} name
 * @param {string[]} args
 */
export const runsCheck = (name, args) => checksNamedIn(args).includes(name);

/** @param {string[]} args Names of checks (all by default), `--fix`, and C++ files for clang-tidy. */
export async function lint(args) {
  const paths = args.filter((arg) => arg.endsWith('.cpp'));
  const failed = [];
  for (const name of checksNamedIn(args)) {
    const check = CHECKS[name];
    if (!check)
      throw new TaskError(`no check is named "${name}"; there are ${Object.keys(CHECKS).join(', ')}`);
    announce(name);
    try {
      await check(args.includes('--fix'), paths);
    } catch (error) {
      if (!(error instanceof TaskError)) throw error;
      announce(error.message);
      failed.push(name);
    }
  }
  if (failed.length) throw new TaskError(`failed: ${failed.join(', ')}`);
}
