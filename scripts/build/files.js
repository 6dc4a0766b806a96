// Tests, a dev server and other builds may be reading the output while a build writes it.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { root } from '../lib/process.js';

export const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

/**
 * Writes files into a folder, each in one step, and leaves alone those that would not change.
 * @param {string} folder
 * @param {Record<string, string | Uint8Array>} files Contents by relative path.
 */
export function replaceFiles(folder, files) {
  for (const [name, contents] of Object.entries(files)) {
    const path = join(folder, name);
    const bytes = Buffer.from(contents);
    if (existsSync(path) && bytes.equals(readFileSync(path))) continue;
    mkdirSync(dirname(path), { recursive: true });
    const isScript = bytes.toString('latin1', 0, 2) === '#!';
    writeFileSync(`${path}.tmp`, bytes, { mode: isScript ? 0o755 : 0o644 });
    renameSync(`${path}.tmp`, path);
  }
}
