import { batched } from '../bytes/chunks.js';
import { Input } from '../bytes/input.js';
import type { Outflow } from '../bytes/outflow.js';
import { CHUNK_BYTES } from '../bytes/source.js';
import { mapConcurrently } from '../concurrent.js';
import type { Task } from '../task.js';
import { listNames, quote } from '../text.js';
import {
  type Container,
  type Encoded,
  flawOf,
  MAX_HEADER_BYTES,
  type OutgoingTensor,
  type StoredTensor,
} from './container.js';
import { NPY_SIGNATURE } from './npy-header.js';
import { encodeNpy, readArray } from './npy.js';
import { asLatin1, PYTORCH_CHECKPOINT, PYTORCH_SIGNATURE } from './wrong-file.js';
import { readDirectory, type ZipEntry } from './zip-directory.js';
import { Bookmarks, openMember, type ZipMember } from './zip-member.js';
import { encodeZip, type NewMember } from './zip-writer.js';

const EXTENSION = '.npy';
const MAX_NAME_BYTES = 0xffff;
/** Holds the header of any array but a record, so that a deflated member is started only once. */
const USUAL_HEADER_BYTES = 256;
/** Reading through a member of this size costs less than jumping over it. */
const SMALL_MEMBER_BYTES = 2 ** 14;
const NOT_AN_ARRAY = 'not an array';

async function readMember(member: ZipMember, task: Task): Promise<StoredTensor> {
  const input = new Input(member);
  const name = member.name.endsWith(EXTENSION) ? member.name.slice(0, -EXTENSION.length) : member.name;
  const head = await input.head(USUAL_HEADER_BYTES, task);
  await task.advance(0);
  if (asLatin1(head.subarray(0, NPY_SIGNATURE.length)) !== NPY_SIGNATURE) {
    return { name, dtype: null, typeName: NOT_AN_ARRAY, shape: [], input, offset: 0, numBytes: member.size };
  }
  const array = await readArray(name, input, task);
  const surplus = member.size - array.offset - array.numBytes;
  if (surplus > 0)
    throw input.invalid(task, `has ${surplus} bytes after its array: it is damaged, or a zip bomb`);
  return array;
}

/** Gathers small neighbours into runs that are worth one read. Any other member is a run by itself. */
function runsOf(entries: readonly ZipEntry[]): ZipEntry[][] {
  const runs: ZipEntry[][] = [];
  let open: ZipEntry[] | undefined;
  for (const entry of entries) {
    const isSmall = entry.limit - entry.offset <= SMALL_MEMBER_BYTES;
    if (open && isSmall && entry.limit - open[0]!.offset <= CHUNK_BYTES) open.push(entry);
    else {
      runs.push([entry]);
      open = isSmall ? runs.at(-1) : undefined;
    }
  }
  return runs;
}

async function readMembers(
  archive: Input,
  entries: readonly ZipEntry[],
  bookmarks: Bookmarks,
  task: Task,
): Promise<StoredTensor[]> {
  const read = async (entry: ZipEntry) => readMember(await openMember(archive, entry, bookmarks, task), task);
  const arrays = await mapConcurrently(runsOf(entries), (run) => {
    const readRun = () => mapConcurrently(run, read);
    return run.length > 1 ? archive.holding(run[0]!.offset, run.at(-1)!.limit, task, readRun) : readRun();
  });
  return arrays.flat();
}

export async function readNpz(archive: Input, task: Task): Promise<Container> {
  // Asked first, which saves downloading the rest to find the directory.
  if (PYTORCH_SIGNATURE.test(asLatin1(await archive.head(USUAL_HEADER_BYTES, task)))) {
    throw archive.invalid(task, PYTORCH_CHECKPOINT);
  }
  // The directory is at the end, and the members' headers are spread over the whole file.
  await archive.makeRandomAccess(task);
  const listing = task.subtask();
  const entries = await readDirectory(archive, listing);
  if (entries.some(({ name }) => name.endsWith('/data.pkl'))) throw archive.invalid(task, PYTORCH_CHECKPOINT);
  const bookmarks = new Bookmarks();
  const arrays = await readMembers(archive, entries, bookmarks, listing);
  if (arrays.length > 0 && arrays.every(({ typeName }) => typeName === NOT_AN_ARRAY)) {
    const names = listNames(entries.map(({ name }) => name));
    throw archive.invalid(task, `is a ZIP archive with no NumPy arrays; it holds ${names}`);
  }
  // Of two members with one name the later wins, as in NumPy.
  const tensors = new Map(arrays.map((array) => [array.name, array]));
  const hidden = arrays.filter((array) => tensors.get(array.name) !== array).map(({ name }) => name);
  const repeats = `has earlier members with the name of a later one: ${listNames(hidden)}`;
  return {
    format: 'npz',
    label: archive.label,
    metadata: {},
    tensors,
    headerBytes: 0,
    flaws: hidden.length > 0 ? [flawOf(archive, repeats, { isUnread: true })] : [],
    close() {
      bookmarks.trim(0);
      return archive.close();
    },
  };
}

function membersOf(tensors: readonly OutgoingTensor[], task: Task): NewMember[] {
  const encoder = new TextEncoder();
  return tensors.map((tensor) => {
    const name = encoder.encode(tensor.name + EXTENSION);
    if (name.includes(0) || name.length > MAX_NAME_BYTES) {
      throw task.error('ARGUMENT', `the name ${quote(tensor.name)} is too long for npz, or holds U+0000`);
    }
    return { name, ...encodeNpy(tensor, task) };
  });
}

function archiveOf(members: readonly NewMember[], task: Task, compress: boolean): Encoded {
  const archive = encodeZip(members, compress, task);
  // We could not read it back. A kilobyte is left for the records after the directory.
  const most = MAX_HEADER_BYTES - 1000;
  if (archive.directoryBytes <= most) return archive;
  throw task.error(
    'ARGUMENT',
    `the list of names takes ${archive.directoryBytes} bytes; the limit is ${most}`,
  );
}

/** Stores the members, as `numpy.savez` does: weights hardly compress, and rows stay addressable. */
export function encodeNpz(tensors: readonly OutgoingTensor[], task: Task): Encoded {
  return archiveOf(membersOf(tensors, task), task, false);
}

/** Its size is known only at the end, so progress counts what goes in. */
export function encodeCompressedNpz(tensors: readonly OutgoingTensor[], task: Task): Outflow {
  const members = membersOf(tensors, task);
  const { chunks, patches } = archiveOf(
    members.map((member) => ({ ...member, chunks: task.counting(member.chunks) })),
    task,
    true,
  );
  task.expect(members.reduce((sum, { size }) => sum + size, 0));
  return { chunks: batched(chunks), patches };
}
