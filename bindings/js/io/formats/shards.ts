import { Input } from '../bytes/input.js';
import { SourcePool } from '../bytes/pool.js';
import { mapConcurrently } from '../concurrent.js';
import { innerPath } from '../paths.js';
import type { Task } from '../task.js';
import { listNames, quote } from '../text.js';
import {
  type Container,
  type Flaw,
  flawOf,
  isRecord,
  MAX_HEADER_BYTES,
  type StoredTensor,
} from './container.js';
import { parseJson } from './json.js';
import { isSafetensors, readSafetensors } from './safetensors.js';
import { SIGNATURE_BYTES, wrongFile } from './wrong-file.js';

/** The path of each tensor's shard, with slashes. */
type WeightMap = ReadonlyMap<string, string>;

function pathOf(shard: unknown, name: string, index: Input, task: Task): string {
  if (typeof shard !== 'string' || shard === '')
    throw index.invalid(task, `names no shard for ${quote(name)}`);
  const path = innerPath(shard);
  if (path !== undefined) return path;
  throw index.invalid(task, `names the shard ${quote(shard)}, which is not a path inside its folder`);
}

async function readWeightMap(index: Input, task: Task): Promise<WeightMap> {
  const tooLong = (): Error =>
    index.invalid(task, `is JSON beyond the ${MAX_HEADER_BYTES} bytes of a shard index`);
  if ((index.size ?? 0) > MAX_HEADER_BYTES) throw tooLong();
  const text = await index.head(MAX_HEADER_BYTES + 1, task);
  if (text.length > MAX_HEADER_BYTES) throw tooLong();
  const json = parseJson(text, 'starts like a shard index but is not valid JSON', index, task);
  if (!isRecord(json) || !isRecord(json['weight_map'])) {
    const start = quote(new TextDecoder().decode(text.subarray(0, 100)).replace(/\s+/g, ' '));
    throw index.invalid(task, `is JSON with no "weight_map", so not a shard index; it starts ${start}`);
  }
  return new Map(
    Object.entries(json['weight_map']).map(([name, shard]) => [name, pathOf(shard, name, index, task)]),
  );
}

/** Puts a set together from its open shards. The index decides which tensors it has. */
function combine(
  index: Input,
  weightMap: WeightMap,
  shards: ReadonlyMap<string, Container>,
): Omit<Container, 'close'> {
  const tensors = new Map<string, StoredTensor>();
  const metadata = new Map<string, string>();
  const misplaced: string[] = [];
  const unlisted: string[] = [];
  const disputed = new Set<string>();
  for (const [path, shard] of shards) {
    for (const [name, stored] of shard.tensors) {
      const place = weightMap.get(name);
      const isMisplaced =
        place !== undefined && shards.get(place)?.tensors.has(name) === false && !tensors.has(name);
      if (place === path || isMisplaced) tensors.set(name, stored);
      else unlisted.push(name);
      if (isMisplaced) misplaced.push(name);
    }
    for (const [key, value] of Object.entries(shard.metadata)) {
      if ((metadata.get(key) ?? value) !== value) disputed.add(key);
      metadata.set(key, value);
    }
  }
  const absent = [...weightMap]
    .filter(([name, path]) => shards.has(path) && !tensors.has(name))
    .map(([name]) => name);
  const flaw = (names: readonly string[], text: string, isUnread = false): Flaw[] =>
    names.length > 0 ? [flawOf(index, `${text}: ${listNames(names)}`, { isUnread })] : [];
  const all = [...shards.values()];
  return {
    format: 'safetensors',
    label: index.label,
    metadata: Object.fromEntries(metadata),
    tensors,
    headerBytes: all.reduce((sum, shard) => sum + shard.headerBytes, 0),
    flaws: [
      ...flaw(absent, 'lists tensors that their shards lack'),
      ...flaw(misplaced, 'names the wrong shard for some tensors'),
      ...flaw(unlisted, 'does not list some tensors under the shards that hold them', true),
      ...flaw([...disputed], 'has shards whose metadata differs, and the last counts', true),
      ...all.flatMap(({ flaws }) => flaws),
    ],
  };
}

/** Opens a sharded set through its index. Given `wanted`, it opens only the shards that hold those names. */
export async function readShards(index: Input, task: Task, wanted?: readonly string[]): Promise<Container> {
  const weightMap = await readWeightMap(index, task);
  const { source } = index;
  if (!source.sibling) {
    throw task.error(
      'ARGUMENT',
      `${index.label} is a shard index; pass its path or URL, so that the shards can be found`,
    );
  }
  const inputs = [index];
  const close = async (): Promise<void> => void (await Promise.all(inputs.map((input) => input.close())));
  const pool = new SourcePool();
  const headersOnly = task.subtask();
  const shards = new Map<string, Container>();

  async function openShard(path: string): Promise<Container> {
    const input = new Input(await pool.add(await source.sibling!(path.split('/'), headersOnly), headersOnly));
    inputs.push(input);
    if (isSafetensors(await input.head(SIGNATURE_BYTES, headersOnly)))
      return readSafetensors(input, headersOnly);
    throw await wrongFile(input, 'a safetensors shard', headersOnly);
  }

  async function openShardsOf(names: Iterable<string>): Promise<Omit<Container, 'close'>> {
    const paths = [...new Set(Array.from(names, (name) => weightMap.get(name)!))].filter(
      (path) => !shards.has(path),
    );
    (await mapConcurrently(paths, openShard)).forEach((shard, at) => shards.set(paths[at]!, shard));
    return combine(index, weightMap, shards);
  }

  try {
    const [names, selected] = [[...weightMap.keys()], new Set(wanted)];
    let set = await openShardsOf(names.filter((name) => selected.has(name)));
    // A tensor that is not where the index says may be in any shard, and the error for it lists them all.
    if (!wanted?.every((name) => set.tensors.has(name))) set = await openShardsOf(names);
    if (shards.size > 0 && set.tensors.size === 0) {
      throw index.invalid(task, `lists no tensor that its shards hold; they lack ${listNames(names)}`);
    }
    return { ...set, close };
  } catch (error) {
    await close();
    throw error;
  }
}
