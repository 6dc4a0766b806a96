import { bytesOf } from '../../core/arrays.js';
import { refuse, tagOf } from '../../core/checks.js';
import { filesystem } from '../filesystem.js';
import type { RequestOptions } from '../http/options.js';
import { HttpSource, responseSource } from '../http/source.js';
import type { Task } from '../task.js';
import { quote } from '../text.js';
import type { Source } from '../types.js';
import { blobSource, memorySource } from './local.js';
import type { ByteSource, LentSource } from './source.js';

export function isResponse(source: unknown): source is Response {
  return tagOf(source) === 'Response';
}

async function openLocation(location: string, options: RequestOptions, task: Task): Promise<ByteSource> {
  const found = await filesystem.locate(location, task);
  if ('chunks' in found) return found;
  return 'href' in found ? HttpSource.open(found, options, task) : blobSource(found, 'the blob: URL');
}

/** Opens whatever the caller gave. Types are told by tag, since they may come from another realm. */
export async function resolveSource(
  source: Source | LentSource,
  options: RequestOptions,
  task: Task,
): Promise<ByteSource> {
  if (isResponse(source)) return responseSource(source, options, task);
  const tag = tagOf(source);
  if (tag === 'LentSource') return (source as LentSource).source;
  if (tag === 'URL') return openLocation((source as URL).href, options, task);
  if (tag === 'Blob') return blobSource(source as Blob, 'the Blob');
  if (tag === 'File') return blobSource(source as File, quote((source as File).name));
  if (typeof source === 'string' && source !== '') return openLocation(source, options, task);
  const bytes = bytesOf(source);
  if (bytes) return memorySource(bytes);
  const kinds = 'a URL, a path, a Blob, a Response, an ArrayBuffer or a view of one';
  return refuse(task.op, 'the source', kinds, source);
}
