// Compiles the C++ through CMake.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import loadWabt from 'wabt';
import { exclusively } from '../lib/lock.js';
import { TaskError, announce, outputOf, root, run, runQuietly } from '../lib/process.js';
import { eigenHeaders, emscriptenEnvironment, provision, tool } from '../lib/toolchain.js';
import { writeBindings } from './bindings/index.js';
import { replaceFiles } from './files.js';
import { orderFunctions } from './function-order.js';
import { spellAlike } from './spelling.js';
import { avoidWebKitFaults } from './webkit.js';

/**
 * Compiles what is stale, and hands the bundler the binaries, their glue and the TypeScript that calls them.
 * @param {import('./variants.js').Variant} variant
 */
export async function buildCore(variant) {
  const env = { ...emscriptenEnvironment(), HALFTENSOR_EIGEN: eigenHeaders() };
  await exclusively(variant.cmakeFolder, async () => {
    if (!existsSync(join(variant.cmakeFolder, 'build.ninja'))) {
      announce('configuring; the first link also compiles the system libraries, which takes a few minutes');
      const options = [
        '-G',
        'Ninja',
        '-B',
        variant.cmakeFolder,
        `-DHALFTENSOR_SANITIZE=${variant.sanitizers}`,
      ];
      await runQuietly('emcmake', ['cmake', ...options], { env });
    }
    announce(`building the ${variant.name} core`);
    await run('ninja', [], { env, cwd: variant.cmakeFolder, toStderr: true });

    const names = ['simd.js', 'simd.wasm', ...(variant.sanitizers ? [] : ['relaxed.js', 'relaxed.wasm'])];
    const files = Object.fromEntries(
      names.map((name) => [name, readFileSync(join(variant.cmakeFolder, name))]),
    );
    if (!variant.sanitizers) {
      checkInterchangeable(files['simd.js'], files['relaxed.js']);
      for (const name of ['simd.wasm', 'relaxed.wasm']) files[name] = await rewrite(files[name]);
    }
    const description = outputOf(process.execPath, [join(variant.cmakeFolder, 'describe.cjs')]);
    await exclusively(variant.linkedFolder, async () => {
      writeBindings(description);
      replaceFiles(variant.linkedFolder, files);
    });
  });
}

/** @param {Uint8Array} binary */
async function rewrite(binary) {
  const features = { exceptions: true, threads: true, relaxed_simd: true };
  const wabt = await loadWabt();
  const module = wabt.readWasm(binary, features);
  module.generateNames();
  module.applyNames();
  const text = avoidWebKitFaults(orderFunctions(spellAlike(module.toText({}))));
  return Buffer.from(wabt.parseWat('core.wat', text, features).toBinary({}).buffer);
}

/**
 * Either glue must drive either binary, so both links must agree on the imports and exports.
 * @param {Buffer} simdGlue
 * @param {Buffer} relaxedGlue
 */
function checkInterchangeable(simdGlue, relaxedGlue) {
  const [simd, relaxed] = [simdGlue, relaxedGlue].map((glue) =>
    String(glue)
      .match(/wasmImports=\{[^}]+\}|wasmExports\["[^"]+"\]/g)
      ?.join('\n'),
  );
  if (!simd || simd !== relaxed) {
    throw new TaskError(`the two links differ in their imports or exports:\n${simd}\n\n${relaxed}`);
  }
}

/**
 * Builds the GoogleTest suite natively, and gives the program's path.
 * @param {'' | 'thread'} sanitizer
 */
export async function buildNativeTests(sanitizer) {
  const folder = join(root, 'build', sanitizer ? `native-${sanitizer}` : 'native');
  const prefix = provision('clang');
  await exclusively(folder, async () => {
    if (!existsSync(join(folder, 'build.ninja'))) {
      await runQuietly(tool('clang', 'cmake'), [
        ...['-G', 'Ninja', '-B', folder],
        `-DCMAKE_MAKE_PROGRAM=${tool('clang', 'ninja')}`,
        `-DCMAKE_CXX_COMPILER=${tool('clang', 'clang++')}`,
        `-DCMAKE_PREFIX_PATH=${prefix}`,
        `-DHALFTENSOR_SANITIZE=${sanitizer}`,
      ]);
    }
    await run(tool('clang', 'ninja'), [], { cwd: folder, toStderr: true });
  });
  return join(folder, 'core_tests');
}
