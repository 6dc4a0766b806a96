import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { outputOf, root } from './process.js';

/**
 * The files that Git tracks or would track.
 * @param {string[]} patterns
 */
export function sourceFiles(...patterns) {
  const listing = outputOf('git', [
    'ls-files',
    '--cached',
    '--others',
    '--exclude-standard',
    '--',
    ...patterns,
  ]);
  return listing.split('\n').filter((path) => path && existsSync(join(root, path)));
}
