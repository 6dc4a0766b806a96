// Adapts Emscripten's glue to each kind of entry.
import { transform } from 'esbuild';
import { TaskError } from '../lib/process.js';
import { squeezed } from './squeeze.js';

/** An ES module has none of these. Left in, they would have a bundler take the glue for CommonJS or AMD. */
const WITHOUT_OTHER_MODULES = { exports: 'undefined', module: 'undefined', define: 'undefined' };

/**
 * @param {string} glue
 * @param {string} text Must be there, so that an upgrade of Emscripten cannot undo an edit unnoticed.
 * @param {string} replacement
 */
function edit(glue, text, replacement) {
  if (!glue.includes(text)) throw new TaskError(`Emscripten's glue no longer has ${text}`);
  return glue.replaceAll(text, replacement);
}

/**
 * The glue takes over any worker of a certain name, which all of Emscripten's programs share. A bundler may put
 * it in the script that another such program's workers run.
 * @param {string} glue
 * @param {string} workerName
 */
const withWorkerName = (glue, workerName) => edit(glue, 'em-pthread', workerName);

/**
 * If the memory grows just as a worker receives it, V8 leaves that worker with the old length, and the new thread's
 * own block may lie past it. Growing by nothing makes V8 look again.
 * @param {string} glue
 */
const withHeapCaughtUp = (glue) => edit(glue, 'cmd==="run"){', '$&wasmMemory.grow(0);');

/**
 * The edits that every entry needs.
 * @param {Buffer} glue
 * @param {string} workerName
 */
export const forOurWorkers = (glue, workerName) => withHeapCaughtUp(withWorkerName(String(glue), workerName));

/**
 * The loader makes the workers, so the glue need not replace the global `Worker`, which breaks other libraries.
 * @param {string} glue
 */
const withoutGlobalWorker = (glue) => edit(glue, 'global.Worker', 'Module.Worker');

/**
 * Emscripten's own ES module names a binary and a worker script that bundlers would then look for.
 * @param {string} glue
 * @param {Record<string, string>} constants
 */
async function asModule(glue, constants) {
  const define = { ...WITHOUT_OTHER_MODULES, ...constants };
  return (await transform(`${glue};export default createCore`, { define, format: 'esm', minify: true })).code;
}

/** @param {string} glue */
export async function forNode(glue) {
  return (await transform(withoutGlobalWorker(glue), { minify: true })).code;
}

/**
 * A server that is bundled as an ES module has no `require` and no file name.
 * @param {string} glue
 */
export function forBundledServer(glue) {
  const imports = new Set();
  const body = withoutGlobalWorker(glue).replace(/\brequire\(["'](\w+)["']\)/g, (_, name) => {
    imports.add(`import node_${name} from 'node:${name}';`);
    return `node_${name}`;
  });
  return asModule([...imports, body].join('\n'), { __dirname: '""', __filename: '""' });
}

/**
 * The glue has no use for its own address, and workerd has no `location` to ask.
 * @param {string} glue
 */
export const forWeb = async (glue) => squeezed(await asModule(edit(glue, 'self.location.href', '""'), {}));
