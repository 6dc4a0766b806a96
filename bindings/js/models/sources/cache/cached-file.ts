// One version of a file, kept in pieces. Each is written at once, and its name tells its range and its checksum. So a
// download goes on from what is there, writers need no lock, and damage costs only the pieces that it touched.
import type { ByteSource } from '../../../io/bytes/source.js';
import { loadChecksum } from '../../../io/formats/checksum.js';
import type { Task } from '../../../io/task.js';
import { reasonOf } from '../../../io/text.js';
import { isWebPage } from '../web-page.js';
import type { Shelf } from './store.js';

const PIECE_BYTES = 2 ** 22;

interface Piece {
  readonly name: string;
  readonly start: number;
  readonly end: number;
  readonly checksum: number;
  readonly isLast: boolean;
}

function parse(name: string): Piece[] {
  const [, start, end, checksum, last] = /^(\d+)-(\d+)-(\d+)(-last)?$/.exec(name) ?? [];
  return start ? [{ name, start: +start, end: +end, checksum: +checksum, isLast: Boolean(last) }] : [];
}

/** The storage is missing, full or read-only. */
export class StorageFailure extends Error {}

export class CachedFile {
  #pieces: Piece[] = [];
  /** They stay in storage until they are replaced, since the fault may have been in the reading. */
  readonly #damaged = new Set<string>();

  constructor(
    private readonly shelf: Shelf,
    readonly label: string,
  ) {}

  /** Learns which pieces are stored now. */
  async scan(): Promise<void> {
    const names = await this.shelf.list();
    this.#pieces = names.filter((name) => !this.#damaged.has(name)).flatMap(parse);
    this.#pieces.sort((a, b) => a.start - b.start);
  }

  /** The first range that no piece holds, or nothing if the file is whole. */
  get gap(): { start: number; end: number } | undefined {
    let reached = 0;
    for (const { start, end, isLast } of this.#pieces) {
      if (start > reached) return { start: reached, end: start };
      if (isLast) return undefined;
      reached = Math.max(reached, end);
    }
    return { start: reached, end: Infinity };
  }

  /** Two writers' pieces may overlap. */
  get keptBytes(): number {
    let [kept, reached] = [0, 0];
    for (const { start, end } of this.#pieces) {
      kept += Math.max(0, end - Math.max(start, reached));
      reached = Math.max(reached, end);
    }
    return kept;
  }

  /** Sets aside the damaged pieces among those that begin before `limit`. Gives whether all were sound. */
  async check(limit: number, task: Task): Promise<boolean> {
    const before = this.#pieces.length;
    for (const piece of this.#pieces.filter(({ start }) => start < limit)) {
      const isSound = await matches(piece, this.#read(piece, piece.start, piece.end, task)).catch(
        () => false,
      );
      task.throwIfAborted();
      if (!isSound) this.#damaged.add(piece.name);
    }
    this.#pieces = this.#pieces.filter(({ name }) => !this.#damaged.has(name));
    return this.#pieces.length === before;
  }

  /** Whether the pieces that begin before `limit` are what `original` holds. */
  async agreesWith(original: ByteSource, limit: number, task: Task): Promise<boolean> {
    for (const piece of this.#pieces.filter(({ start }) => start < limit)) {
      if (!(await matches(piece, original.chunks(piece.start, piece.end, task)))) return false;
    }
    return true;
  }

  /**
   * Stores the first gap, and what has come of it if that fails.
   * @param size Of the whole file, if it is known.
   */
  async fillGap(original: ByteSource, size: number | null, task: Task, count: (bytes: number) => void) {
    const { start, end: gapEnd } = this.gap!;
    const end = Math.min(gapEnd, size ?? Infinity);
    const buffer = new Uint8Array(Math.min(PIECE_BYTES, end - start));
    let [position, held] = [start, 0];
    const flush = async (isLast: boolean): Promise<void> => {
      const bytes = buffer.subarray(0, held);
      held = 0;
      await this.#put(position - bytes.length, bytes, isLast);
    };
    try {
      for await (let chunk of original.chunks(start, end, task)) {
        while (chunk.length > 0) {
          if (held > 0 && position % PIECE_BYTES === 0) await flush(false);
          const part = chunk.subarray(0, PIECE_BYTES - (position % PIECE_BYTES));
          buffer.set(part, held);
          [held, position, chunk] = [held + part.length, position + part.length, chunk.subarray(part.length)];
          count(part.length);
        }
        task.throwIfAborted();
      }
      if (position < end && end < Infinity) {
        throw task.error('IO', `the download of ${original.label} ended after ${position} of ${end} bytes`);
      }
    } catch (error) {
      if (position === held && isWebPage(buffer)) {
        task.throwIfAborted();
        // The rest of the file would later be joined to a proxy's page.
        throw task.error('IO', `the server sent an HTML page for ${original.label}`, error);
      }
      if (held > 0) await flush(false).catch(() => {});
      throw error;
    }
    await flush(gapEnd === Infinity || end === size);
  }

  /** For when other pieces have replaced them. */
  async removeDamaged(): Promise<void> {
    await Promise.allSettled([...this.#damaged].map((name) => this.shelf.remove(name)));
    this.#damaged.clear();
  }

  async remove(): Promise<void> {
    this.#pieces = [];
    await this.shelf.clear().catch(() => {});
  }

  /** Reads the file, which must be whole. */
  source(): ByteSource {
    const pieces = this.#pieces;
    const size = pieces.find(({ isLast }) => isLast)!.end;
    const read = this.#read.bind(this);
    return {
      label: this.label,
      size,
      seekCost: 2 ** 18,
      async *chunks(start, end, task) {
        for (let position = start; position < Math.min(end, size);) {
          const piece = pieces.find((one) => one.end > position)!;
          yield* read(piece, position, Math.min(end, piece.end), task);
          position = piece.end;
        }
      },
    };
  }

  async *#read(piece: Piece, start: number, end: number, task: Task): AsyncGenerator<Uint8Array> {
    const fail = (reason: string): Error =>
      task.error('IO', `cannot read ${this.label} from the cache: ${reason}`);
    const source = await this.shelf.open(piece.name, task).catch((error: unknown) => {
      throw fail(reasonOf(error));
    });
    try {
      let position = start;
      for await (const chunk of source.chunks(start - piece.start, end - piece.start, task)) {
        position += chunk.length;
        yield chunk;
      }
      if (position < end) throw fail('it has been cut short');
    } finally {
      await source.close?.();
    }
  }

  async #put(start: number, bytes: Uint8Array<ArrayBuffer>, isLast: boolean): Promise<void> {
    const name = `${start}-${start + bytes.length}-${(await loadChecksum())(bytes)}${isLast ? '-last' : ''}`;
    await this.shelf.put(name, bytes).catch((cause: unknown) => {
      throw new StorageFailure(name, { cause });
    });
    this.#damaged.delete(name);
    this.#pieces = [...this.#pieces, ...parse(name)].sort((a, b) => a.start - b.start);
  }
}

async function matches({ checksum }: Piece, chunks: ReturnType<ByteSource['chunks']>): Promise<boolean> {
  const update = await loadChecksum();
  let found = 0;
  for await (const chunk of chunks) found = update(chunk, found);
  return found === checksum;
}
