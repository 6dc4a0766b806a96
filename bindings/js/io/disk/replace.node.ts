import { constants, lstatSync, readlinkSync, realpathSync, type Stats } from 'node:fs';
import { type FileHandle, open, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import type { Outflow } from '../bytes/outflow.js';
import { Turns } from '../concurrent.js';
import type { Task } from '../task.js';
import { quote } from '../text.js';
import { type Attempt, attempting, requireFile, temporaryName, toPath } from './common.node.js';

/** The writers of each file, by its real path. */
const writers = new Map<string, Turns>();

/** The real path of the file that a write to `path` would reach. It need not exist yet. */
function destinationOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT' || !path.endsWith(basename(path))) throw error;
  }
  const folder = realpathSync.native(dirname(path));
  const entry = join(folder, basename(path));
  if (!lstatSync(entry, { throwIfNoEntry: false })?.isSymbolicLink()) return entry;
  const link = readlinkSync(entry);
  // Not joined, which would settle a `..` before the link that it follows.
  return destinationOf(isAbsolute(link) ? link : folder + sep + link);
}

/** The file that would be replaced, if any. Renaming asks only for the folder's permission, so this asks for the file's. */
async function checkReplaceable(target: string): Promise<Stats | undefined> {
  const old = await stat(target).catch(() => undefined);
  if (!old) return undefined;
  requireFile(old);
  await (await open(target, constants.O_WRONLY)).close();
  return old;
}

/** As far as the process may, and as far as the file system has owners and permissions. */
async function inherit(handle: FileHandle, { uid, gid, mode }: Stats): Promise<void> {
  await handle
    .chown(uid, gid)
    .catch(() => handle.chown(-1, gid))
    .catch(() => {});
  // The umask may have taken permissions that the old file had.
  await handle.chmod(mode).catch(() => {});
}

async function writeAndRename(target: string, file: Outflow, attempt: Attempt, task: Task): Promise<void> {
  const old = await attempt(() => checkReplaceable(target));
  const temporary = join(dirname(target), temporaryName());
  const handle = await attempt(() => open(temporary, 'wx', old?.mode));
  try {
    if (old) await inherit(handle, old);
    for await (const chunk of file.chunks) await attempt(() => handle.writeFile(chunk));
    for (const { position, bytes } of file.patches ?? []) {
      await attempt(() => handle.write(bytes, 0, bytes.length, position));
    }
    await attempt(() => handle.sync());
    await attempt(() => handle.close());
    task.throwIfAborted();
    await attempt(() => rename(temporary, target));
  } catch (error) {
    await Promise.allSettled([handle.close().finally(() => rm(temporary, { force: true }))]);
    throw error;
  }
}

/**
 * Writes a new file beside the target and renames it, so the target is always whole, old or new.
 * Calls for one file take effect in the order in which they were made.
 */
export async function replaceFile(location: string, file: Outflow, task: Task): Promise<void> {
  const attempt = attempting(`write ${quote(location)}`, task);
  // The path is followed with no pause, in which a later call could overtake this one.
  const { target, turns, turn } = await attempt(() => {
    const target = destinationOf(toPath(location));
    const turns = writers.get(target) ?? new Turns();
    writers.set(target, turns);
    return { target, turns, turn: turns.take(task) };
  });
  try {
    const endTurn = await turn;
    await writeAndRename(target, file, attempt, task).finally(endTurn);
  } finally {
    if (writers.get(target) === turns && turns.isIdle) writers.delete(target);
  }
}
