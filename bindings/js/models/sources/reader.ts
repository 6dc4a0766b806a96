import { open, type Source, type TensorFile } from '../../index.js';
import { collect } from '../../io/bytes/chunks.js';
import type { ByteSource, LentSource } from '../../io/bytes/source.js';
import { innerPath, splitEnding } from '../../io/paths.js';
import type { Task } from '../../io/task.js';
import { printable, quote } from '../../io/text.js';
import type { ModelFolder } from './folder.js';
import type { Found, Place } from './place.js';

/** The largest tokenizers are a quarter of this. */
const MOST_TEXT_BYTES = 2 ** 27;
const SPLIT_ENDING = /-\d{5}-of-(\d{5})\.gguf$/;

/** The parts of the split GGUF that `path` is one of, or else `path` alone. */
function partsOf(path: string): string[] {
  const count = Number(SPLIT_ENDING.exec(path)?.[1]);
  if (!count) return [path];
  return Array.from({ length: count }, (_, at) => path.replace(SPLIT_ENDING, splitEnding(at + 1, count)));
}

/** The shards that an index names. What is wrong with one is left for `open` to say. */
function shardsIn(index: string): string[] {
  try {
    const names = new Set(Object.values<string>(JSON.parse(index).weight_map));
    return [...names].flatMap((name) => innerPath(name) ?? []);
  } catch {
    return [];
  }
}

/** A source for `open`, which finds the rest of a set through `sibling`. */
function lend(source: ByteSource, name: string, sibling: ByteSource['sibling']): LentSource {
  return {
    [Symbol.toStringTag]: 'LentSource',
    source: {
      label: source.label,
      name,
      sibling,
      get size() {
        return source.size;
      },
      get seekCost() {
        return source.seekCost;
      },
      chunks: source.chunks.bind(source),
      readInto: source.readInto?.bind(source),
      close: source.close?.bind(source),
    },
  };
}

/** Reads a model's files from any place. */
export class FolderReader implements ModelFolder {
  readonly label: string;
  readonly gguf: string | undefined;
  readonly #place: Place;
  readonly #opened: Promise<TensorFile>[] = [];

  /** @param isAlone Whether the GGUF is the whole model. */
  constructor(
    { place, gguf }: Found,
    private readonly isAlone: boolean,
    private readonly task: Task,
    private readonly signal: AbortSignal | undefined,
  ) {
    this.label = printable(place.label);
    this.gguf = gguf;
    this.#place = place;
  }

  async list(): Promise<readonly string[] | undefined> {
    return this.isAlone ? [this.gguf!] : this.#place.list();
  }

  async text(path: string): Promise<string | undefined> {
    const { task } = this;
    task.throwIfAborted();
    const source = this.isAlone ? undefined : await this.#place.open(this.#inside(path));
    if (!source) return undefined;
    const invalid = (problem: string): Error => task.error('FORMAT', `${source.label} ${problem}`);
    let bytes;
    try {
      if ((source.size ?? 0) <= MOST_TEXT_BYTES)
        bytes = await collect(source.chunks(0, MOST_TEXT_BYTES + 1, task));
    } finally {
      await source.close?.();
    }
    if (!bytes || bytes.length > MOST_TEXT_BYTES) throw invalid(`is text beyond ${MOST_TEXT_BYTES} bytes`);
    let text;
    try {
      // This drops a byte order mark.
      text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    } catch {
      throw invalid('is not UTF-8 text');
    }
    if (!text.startsWith('version https://git-lfs')) return text;
    throw invalid('is a Git LFS pointer, not the file itself; run "git lfs pull"');
  }

  async open(given: string): Promise<TensorFile | undefined> {
    this.task.throwIfAborted();
    if (this.isAlone && given !== this.gguf) return undefined;
    const parts = partsOf(this.isAlone ? given : this.#inside(given));
    const [path] = parts;
    const folder = path.slice(0, path.lastIndexOf('/') + 1);
    const index = path.endsWith('.json') ? await this.text(path) : undefined;
    await this.#place.prepare?.(index ? shardsIn(index).map((shard) => folder + shard) : parts);
    const source = parts.length > 1 ? await this.#member(path, given) : await this.#place.open(path);
    if (!source) return undefined;
    const lent = lend(source, path.slice(folder.length), (other) =>
      this.#member(folder + other.join('/'), path),
    );
    const opening = open(lent as unknown as Source, { signal: this.signal });
    this.#opened.push(opening);
    return opening;
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#opened.map(async (opening) => (await opening).close()));
  }

  /** A file of the set that `named` stands for. */
  async #member(path: string, named: string): Promise<ByteSource> {
    const source = await this.#place.open(path);
    if (source) return source;
    const set = path === named ? '' : `, which belongs with ${quote(named)}`;
    throw this.task.error('IO', `${quote(this.label)} lacks ${quote(path)}${set}`);
  }

  #inside(path: string): string {
    const inner = innerPath(path);
    if (inner) return inner;
    throw this.task.error(
      'FORMAT',
      `${quote(this.label)} names ${quote(path)}, which is not a path inside it`,
    );
  }
}
