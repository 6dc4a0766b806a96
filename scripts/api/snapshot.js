// The public API as sorted lines, one for each signature, so that a line which goes is a promise broken.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../lib/process.js';

export const SNAPSHOT = 'tests/package/api.snapshot.txt';

/** @param {import('./surface.js').Declaration[]} surface */
export function snapshotLines(surface) {
  return surface
    .flatMap(({ name: bare, subpath, signatures, isExported, isFamily, members }) => {
      const name = subpath ? `${subpath}/${bare}` : bare;
      // A method may move between families.
      const owner = isFamily ? 'Tensor' : name;
      const own = isFamily ? [] : signatures.map((text) => `${name}: ${isExported ? 'export ' : ''}${text}`);
      return [...own, ...members.flatMap((member) => member.signatures.map((text) => `${owner}.${text}`))];
    })
    .sort();
}

export function recordedLines() {
  const path = join(root, SNAPSHOT);
  return existsSync(path) ? readFileSync(path, 'utf8').trimEnd().split('\n') : [];
}

/**
 * The recorded lines that `lines` lacks.
 * @param {string[]} lines
 */
export const removedFrom = (lines) => recordedLines().filter((line) => !lines.includes(line));
