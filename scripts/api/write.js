import { replaceFiles } from '../build/files.js';
import { TaskError, root } from '../lib/process.js';
import { referencePages } from './reference.js';
import { SNAPSHOT, removedFrom, snapshotLines } from './snapshot.js';
import { readSurface } from './surface.js';

/**
 * Rewrites the reference and the snapshot from the built declarations.
 * @param {{ allowRemovals: boolean }} options
 */
export function writeApi({ allowRemovals }) {
  const surface = readSurface();
  const lines = snapshotLines(surface);
  const removed = removedFrom(lines);
  if (removed.length && !allowRemovals) {
    throw new TaskError(
      `programs may rely on these, which have gone or changed:\n${removed.join('\n')}\n` +
        'If every program that compiled still does, run `npm run api -- --allow-removals`.',
    );
  }
  replaceFiles(root, { ...referencePages(surface), [SNAPSHOT]: `${lines.join('\n')}\n` });
}
