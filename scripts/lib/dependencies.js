import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { announce, run } from './process.js';

/**
 * Installs a folder's npm dependencies if any is missing.
 * @param {string} folder
 */
export async function installDependencies(folder) {
  const { dependencies, devDependencies } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  // npm writes its own record last, so an interrupted install lacks it.
  const names = [...Object.keys({ ...dependencies, ...devDependencies }), '.package-lock.json'];
  if (names.every((name) => existsSync(join(folder, 'node_modules', name)))) return;
  announce(`installing the npm dependencies of ${folder}`);
  // Without --ignore-scripts, `prepare` would start a second build inside this one.
  const options = ['--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
  await run('npm', ['ci', ...options], { cwd: folder, toStderr: true });
}
