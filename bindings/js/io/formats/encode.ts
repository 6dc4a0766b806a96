import { BLOCK_FORMATS } from '../../core/blocks.generated.js';
import { checkChoice } from '../../core/checks.js';
import { type Annotations, asProperties } from '../annotations.js';
import { batched } from '../bytes/chunks.js';
import type { Outflow } from '../bytes/outflow.js';
import type { Task } from '../task.js';
import { quote } from '../text.js';
import type { FileFormat } from '../types.js';
import type { Encoded, OutgoingTensor } from './container.js';
import { encodeGguf } from './gguf-writer.js';
import { encodeNpy } from './npy.js';
import { encodeCompressedNpz, encodeNpz } from './npz.js';
import { encodeSafetensors } from './safetensors-writer.js';

const FORMATS: readonly FileFormat[] = ['safetensors', 'gguf', 'npy', 'npz'];

/** For messages. */
export const EXTENSIONS = '.safetensors, .gguf, .npy or .npz';

export function formatOfPath(path: string): FileFormat | undefined {
  return FORMATS.find((format) => path.toLowerCase().endsWith(`.${format}`));
}

export function checkFormat(format: unknown, task: Task): FileFormat {
  return FORMATS[checkChoice(task.op, 'format', format, FORMATS)];
}

function withProgress({ size, chunks, patches }: Encoded, task: Task): Outflow {
  async function* counted(): AsyncGenerator<Uint8Array> {
    task.expect(size);
    yield* task.counting(batched(chunks));
  }
  return { chunks: counted(), patches };
}

/** A file's bytes, counted as progress. Whatever the format cannot hold is refused before the first. */
export function encode(
  format: FileFormat,
  tensors: readonly OutgoingTensor[],
  annotations: Annotations,
  task: Task,
  compress = false,
): Outflow {
  if (format === 'gguf')
    return withProgress(encodeGguf(tensors, asProperties(annotations, task), task), task);
  const quantized = tensors.find(({ typeName }) => Object.hasOwn(BLOCK_FORMATS, typeName));
  if (quantized) {
    const problem = `${format} cannot hold the ${quantized.typeName} tensor ${quote(quantized.name)}`;
    throw task.error('DTYPE', `${problem}; write gguf, or dequantize it first`);
  }
  const { metadata, properties } = annotations;
  if (properties.size > 0) throw task.error('ARGUMENT', `${format} cannot hold properties; only gguf can`);
  if (format === 'safetensors') return withProgress(encodeSafetensors(tensors, metadata, task), task);
  if (Object.keys(metadata).length > 0) {
    throw task.error('ARGUMENT', `${format} cannot hold metadata; only safetensors and gguf can`);
  }
  if (format === 'npz')
    return compress ? encodeCompressedNpz(tensors, task) : withProgress(encodeNpz(tensors, task), task);
  if (tensors.length !== 1) {
    throw task.error('ARGUMENT', `npy holds one tensor, got ${tensors.length}; use npz or safetensors`);
  }
  return withProgress(encodeNpy(tensors[0]!, task), task);
}
