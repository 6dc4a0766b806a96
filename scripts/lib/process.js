import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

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

/**
 * What a program prints. If it fails, the error has all of its output.
 * @param {string} program
 * @param {string[]} args
 * @param {Options} [options]
 */
export function outputOf(program, args, { env, cwd = root } = {}) {
  try {
    return execFileSync(program, args, { cwd, env: { ...process.env, ...env }, stdio: 'pipe' })
      .toString()
      .trim();
  } catch (error) {
    const { message, stdout } = /** @type {Error & { stdout?: Buffer }} */ (error);
    throw new TaskError(`${message}${stdout ?? ''}`);
  }
}
