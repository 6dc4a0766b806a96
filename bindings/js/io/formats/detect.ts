import { Input } from '../bytes/input.js';
import { resolveSource } from '../bytes/resolve.js';
import { checkRequestOptions } from '../http/options.js';
import type { Task } from '../task.js';
import type { OpenOptions, Source } from '../types.js';
import type { Container } from './container.js';
import { readGguf } from './gguf-split.js';
import { GGUF_SIGNATURE } from './gguf-types.js';
import { NPY_SIGNATURE } from './npy-header.js';
import { readNpy } from './npy.js';
import { readNpz } from './npz.js';
import { isSafetensors, readSafetensors } from './safetensors.js';
import { readShards } from './shards.js';
import { asLatin1, SAMPLE_BYTES, SIGNATURE_BYTES, wrongFile } from './wrong-file.js';

interface Plan {
  /** The only tensors that will be read. The container may then lack the others. */
  readonly wanted?: readonly string[];
  /** The source goes only forwards, and the reads may not. */
  readonly spool?: boolean;
  /** An array in Fortran order will be read by rows, which takes several passes. */
  readonly byRows?: boolean;
  /** The caller's options, of which `headers` and `fetch` count here. */
  readonly request?: OpenOptions;
}

async function readContainer(input: Input, task: Task, { wanted, byRows }: Plan): Promise<Container> {
  const head = await input.head(SIGNATURE_BYTES, task);
  const start = asLatin1(head);
  if (start.startsWith(NPY_SIGNATURE)) return readNpy(input, task, byRows);
  if (start.startsWith(GGUF_SIGNATURE)) return readGguf(input, task);
  if (start.startsWith('PK\x03\x04') || start.startsWith('PK\x05\x06')) return readNpz(input, task);
  // Before JSON, since the first byte of a header's length may be a brace.
  if (isSafetensors(head)) return readSafetensors(input, task);
  const text = asLatin1(await input.head(SAMPLE_BYTES, task));
  if (/^(\xef\xbb\xbf)?\s*\{/.test(text)) return readShards(input, task, wanted);
  throw await wrongFile(input, 'a safetensors, GGUF, npy or npz file', task);
}

/** Opens `source` and reads its header, in whichever format its content shows. */
export async function openContainer(source: Source, task: Task, plan: Plan = {}): Promise<Container> {
  const input = new Input(await resolveSource(source, checkRequestOptions(plan.request, task), task));
  try {
    if (plan.spool) await input.spool(task);
    return await readContainer(input, task, plan);
  } catch (error) {
    await input.close();
    throw error;
  }
}
