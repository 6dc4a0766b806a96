import { Input } from '../bytes/input.js';
import { mapConcurrently } from '../concurrent.js';
import type { Task } from '../task.js';
import { quote } from '../text.js';
import { type Container, isRecord, MAX_HEADER_BYTES, type StoredTensor } from './container.js';
import { parseJson } from './json.js';
import { isSafetensors, readSafetensors } from './safetensors.js';
import { SIGNATURE_BYTES, wrongFile } from './wrong-file.js';

/** The parts of a shard's path, which must stay inside the index's folder on every system. */
function pathOf(shard: unknown, name: string, index: Input, task: Task): string[] {
  if (typeof shard !== 'string' || shard === '')
    throw index.invalid(task, `names no shard for ${quote(name)}`);
  const parts = shard.split(/[/\\]/);
  // Windows drops the dots and spaces at the end of a name, and a colon starts a drive or a scheme.
  if (parts[0] === '' || parts.some((part) => /^\.[. ]+$|[:\0\p{Cs}]/u.test(part))) {
    throw index.invalid(task, `names the shard ${quote(shard)}, which is not a path inside its folder`);
  }
  return parts;
}

async function readWeightMap(index: Input, task: Task): Promise<Map<string, unknown>> {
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
  return new Map(Object.entries(json['weight_map']));
}

/** Opens a sharded set through its index. Given `wanted`, it opens only the shards that hold those names. */
export async function readShards(index: Input, task: Task, wanted?: readonly string[]): Promise<Container> {
  const weightMap = await readWeightMap(index, task);
  const selected = wanted?.every((name) => weightMap.has(name)) ? new Set(wanted) : undefined;
  const shards = new Map<unknown, { path: string[]; names: Set<string> }>();
  for (const [name, shard] of weightMap) {
    const path = pathOf(shard, name, index, task);
    if (selected && !selected.has(name)) continue;
    if (!shards.has(shard)) shards.set(shard, { path, names: new Set() });
    shards.get(shard)!.names.add(name);
  }

  const { source } = index;
  if (!source.sibling) {
    throw task.error(
      'ARGUMENT',
      `${index.label} is a shard index; pass its path or URL, so that the shards can be found`,
    );
  }
  const inputs = [index];
  const close = async (): Promise<void> => void (await Promise.all(inputs.map((input) => input.close())));
  const headersOnly = task.subtask();
  try {
    const parts = await mapConcurrently([...shards.values()], async ({ path, names }) => {
      const input = new Input(await source.sibling!(path, headersOnly));
      inputs.push(input);
      if (!isSafetensors(await input.head(SIGNATURE_BYTES, headersOnly))) {
        throw await wrongFile(input, 'a safetensors shard', headersOnly);
      }
      const shard = await readSafetensors(input, headersOnly);
      const missing = [...names].find((name) => !shard.tensors.has(name));
      if (missing !== undefined)
        throw input.invalid(task, `lacks ${quote(missing)}, which its index places there`);
      return { shard, tensors: [...shard.tensors].filter(([name]) => names.has(name)) };
    });
    return {
      format: 'safetensors',
      label: index.label,
      metadata: Object.fromEntries(parts.flatMap(({ shard }) => Object.entries(shard.metadata))),
      tensors: new Map<string, StoredTensor>(parts.flatMap(({ tensors }) => tensors)),
      headerBytes: parts.reduce((sum, { shard }) => sum + shard.headerBytes, 0),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
