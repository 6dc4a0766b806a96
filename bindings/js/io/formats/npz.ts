import { Input } from '../bytes/input.js';
import { mapConcurrently } from '../concurrent.js';
import type { Task } from '../task.js';
import { listNames, quote } from '../text.js';
import type { Container, Encoded, OutgoingTensor, StoredTensor } from './container.js';
import { NPY_SIGNATURE } from './npy-header.js';
import { encodeNpy, readArray } from './npy.js';
import { asLatin1, PYTORCH_CHECKPOINT, PYTORCH_SIGNATURE } from './wrong-file.js';
import { openMember, readDirectory, type ZipEntry } from './zip.js';

const EXTENSION = '.npy';
const MAX_NAME_BYTES = 0xffff;
/** More need a ZIP64 end record, which the writer adds only for size. */
const MAX_WRITTEN_MEMBERS = 0xfffe;
/** Holds the header of any array but a record, so that a deflated member is started only once. */
const USUAL_HEADER_BYTES = 256;
const NOT_AN_ARRAY = 'not an array';

async function readMember(archive: Input, entry: ZipEntry, task: Task): Promise<StoredTensor> {
  const member = await openMember(archive, entry, task);
  const input = new Input(member);
  const name = member.name.endsWith(EXTENSION) ? member.name.slice(0, -EXTENSION.length) : member.name;
  const head = await input.head(USUAL_HEADER_BYTES, task);
  await task.advance(0);
  if (asLatin1(head.subarray(0, NPY_SIGNATURE.length)) !== NPY_SIGNATURE) {
    return { name, dtype: null, typeName: NOT_AN_ARRAY, shape: [], input, offset: 0, numBytes: entry.size };
  }
  const array = await readArray(name, input, task);
  const surplus = entry.size - array.offset - array.numBytes;
  if (surplus > 0)
    throw input.invalid(task, `has ${surplus} bytes after its array: it is damaged, or a zip bomb`);
  return { ...array, packedBytes: entry.packedSize };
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
  const arrays = await mapConcurrently(entries, (entry) => readMember(archive, entry, listing));
  if (arrays.length > 0 && arrays.every(({ typeName }) => typeName === NOT_AN_ARRAY)) {
    const names = listNames(entries.map(({ name }) => name));
    throw archive.invalid(task, `is a ZIP archive with no NumPy arrays; it holds ${names}`);
  }
  return {
    format: 'npz',
    label: archive.label,
    metadata: {},
    // Of two members with one name the later wins, as in NumPy.
    tensors: new Map(arrays.map((array) => [array.name, array])),
    headerBytes: 0,
    close: () => archive.close(),
  };
}

/** Stores the members, as `numpy.savez` does: weights hardly compress, and rows stay addressable. */
export async function encodeNpz(tensors: readonly OutgoingTensor[], task: Task): Promise<Encoded> {
  if (tensors.length > MAX_WRITTEN_MEMBERS) {
    throw task.error(
      'ARGUMENT',
      `npz takes ${MAX_WRITTEN_MEMBERS} tensors at most, got ${tensors.length}; use safetensors`,
    );
  }
  const members = tensors.map((tensor) => {
    const name = tensor.name + EXTENSION;
    if (name.includes('\0') || new TextEncoder().encode(name).length > MAX_NAME_BYTES) {
      throw task.error('ARGUMENT', `the name ${quote(tensor.name)} is too long for npz, or holds U+0000`);
    }
    return { name, ...encodeNpy(tensor, task) };
  });
  const { makeZip, predictLength } = await import('client-zip');
  // A fixed date makes the same tensors give the same bytes.
  const lastModified = new Date(1980, 0, 1);

  // The ZIP writer reads ahead, so it needs chunks that stay as they are.
  async function* copies({ chunks }: Encoded): AsyncGenerator<Uint8Array, void> {
    for await (const chunk of chunks) yield new Uint8Array(chunk);
  }
  async function* chunks(): AsyncGenerator<Uint8Array> {
    const files = members.map((member) => ({ name: member.name, lastModified, input: copies(member) }));
    const reader = makeZip(files).getReader();
    try {
      for (let read = await reader.read(); !read.done; read = await reader.read()) yield read.value;
    } finally {
      // Cancelling the writer would not reach its inputs, which may hold tensors.
      await Promise.all(files.map(({ input }) => input.return()));
    }
  }
  return { size: Number(predictLength(members)), chunks: chunks() };
}
