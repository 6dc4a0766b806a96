import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { repository } from './server.js';

/** Runs a program and gives its `stdout` and `stderr`. It rejects if the program fails or does not end. */
export async function execute(program, args, options) {
  try {
    return await promisify(execFile)(program, args, { env: process.env, timeout: 100_000, ...options });
  } catch (error) {
    const end = error.killed ? 'Timed out' : `Ended with ${error.signal ?? error.code}`;
    throw new Error(`${end}. ${error.message}${error.stdout}`, { cause: error });
  }
}

/**
 * Calls `work(ht, input)` in a new Node process, where the library has not been started, and gives its result.
 * The process must then end by itself, with nothing on stderr.
 * @param {Function} work Travels as text, so it sees no outer variable.
 * @param {{ input?: unknown, node?: string, flags?: string[] }} [options] `input`, like the result, is JSON.
 */
export async function inNode(work, { input, node = process.execPath, flags = [] } = {}) {
  const source = `
    import * as ht from 'halftensor';
    console.log(JSON.stringify({ value: await (${work})(ht, ${JSON.stringify(input)}) }));`;
  // The options that choose a test target are for this Node, and another may not know them.
  const env = node === process.execPath ? process.env : { ...process.env, NODE_OPTIONS: '' };
  const args = [...flags, '--input-type=module', '--eval', source];
  const { stdout, stderr } = await execute(node, args, { cwd: repository, env });
  if (stderr) throw new Error(`The process wrote to stderr:\n${stderr}`);
  return JSON.parse(stdout).value;
}
