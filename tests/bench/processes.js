// Libraries fix their thread count when they start, and peaks of memory last, so measurements get fresh processes.
import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import * as ht from 'halftensor';

/** Calls the export `name` of the module at `url` in a new process. `input` and the result are JSON. */
export async function inNewProcess(url, name, input, env = {}) {
  // The threads of onnxruntime-web would keep the process alive.
  const source = `
    const { ${name} } = await import(${JSON.stringify(url)});
    process.stdout.write(JSON.stringify(await ${name}(${JSON.stringify(input)})), () => process.exit());`;
  const args = ['--expose-gc', '--eval', `(async () => { ${source} })()`];
  const { stdout } = await promisify(execFile)(process.execPath, args, { env: { ...process.env, ...env } });
  return JSON.parse(stdout);
}

export async function startThreads(threads, library = ht) {
  await library.init({ threads });
  if (library.features().threads !== threads)
    throw new Error(`halftensor could not start ${threads} threads`);
}

/** Another copy of the library in this process, with a heap and threads of its own. */
export async function freshLibrary(threads) {
  const require = createRequire(import.meta.url);
  for (const path of Object.keys(require.cache)) delete require.cache[path];
  const library = require('halftensor');
  await startThreads(threads, library);
  return library;
}
