import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const root = fileURLToPath(new URL('../../', import.meta.url));

/** A failure whose message says it all, so it is shown without a stack. */
export class TaskError extends Error {}

/**
 * Says what happens next. It goes to stderr, as stdout belongs to the program or to `npm pack --json`.
 * @param {string} message
 */
export function announce(message) {
  console.error(`halftensor: ${message}`);
}

/**
 * Ends a script that has failed.
 * @param {unknown} error
 */
export function reportFailure(error) {
  if (!(error instanceof TaskError)) throw error;
  announce(error.message);
  process.exitCode = 1;
}

/**
 * The path of the first of `names` that is on PATH.
 * @param {string[]} names
 */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** @typedef {{ env?: NodeJS.ProcessEnv, cwd?: string }} Options `env` adds to the environment. */

/**
 * Runs a program to its end, by default in the repository's folder, and rejects if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {Options & { toStderr?: boolean }} [options]
 */
export async function run(program, args, { env, cwd = root, toStderr = false } = {}) {
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, ...env },
    stdio: [0, toStderr ? 2 : 1, 2],
  });
  const [code, signal] = await once(child, 'exit');
  if (code !== 0) throw new TaskError(`${basename(program)} failed (${signal ?? `exit code ${code}`})`);
}

/** @param {unknown} error What `execFile` threw. Its message has only stderr. */
function withAllOutput(error) {
  const { message, stdout } = /** @type {Error & { stdout?: string | Buffer }} */ (error);
  return new TaskError(`${message}${stdout ?? ''}`);
}

/**
 * Like `run`, but the program's output is shown only if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {Options} [options]
 */
export async function runQuietly(program, args, { env, cwd = root } = {}) {
  try {
    await promisify(execFile)(program, args, { cwd, env: { ...process.env, ...env }, maxBuffer: Infinity });
  } catch (error) {
    throw withAllOutput(error);
  }
}

/**
 * What a short program prints.
 * @param {string} program
 * @param {string[]} args
 * @param {Options} [options]
 */
export function outputOf(program, args, { env, cwd = root } = {}) {
  try {
    return String(
      execFileSync(program, args, { cwd, env: { ...process.env, ...env }, stdio: 'pipe' }),
    ).trim();
  } catch (error) {
    throw withAllOutput(error);
  }
}
