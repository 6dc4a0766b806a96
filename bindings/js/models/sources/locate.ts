// What a model source stands for.
import { tagOf } from '../../core/checks.js';
import { HttpSource } from '../../io/http/source.js';
import { fileNameOf, innerPath } from '../../io/paths.js';
import type { Task } from '../../io/task.js';
import { isRemote, quote, quoteLocation } from '../../io/text.js';
import { Downloads } from './downloads.js';
import { HUB, type HubAddress, isHubName, parseHubUrl } from './hub-address.js';
import { Hub } from './hub.js';
import { fromBlob, fromPicked } from './picked.js';
import type { Found } from './place.js';
import { platform } from './platform.js';
import { Site } from './site.js';
import type { ModelSource, SourceOptions } from './types.js';

const GGUF = /\.gguf$/i;
/** Files that are only a part of a model. */
const PART = /\.(json|safetensors|onnx|pth?)$|^pytorch_model.*\.bin$/i;

export const textOf = (source: unknown): string | undefined =>
  tagOf(source) === 'URL' ? (source as URL).href : typeof source === 'string' && source ? source : undefined;

/** A path is told without a look at the environment, for which Deno would ask. */
export const hubAddressOf = (text: string): HubAddress | undefined =>
  parseHubUrl(text, isRemote(text) ? platform.hubSettings().endpoint : HUB);

function fromUrl(url: URL, options: SourceOptions, task: Task): Found {
  if (!/^https?:$/.test(url.protocol)) {
    if (url.host) throw task.error('ARGUMENT', `${quoteLocation(url.href)} is not an HTTP URL`);
    // A blob: or data: URL is one file, which is here already.
    const label = `the ${url.protocol} URL`;
    const open = () => HttpSource.open(url, { headers: {} }, task);
    return { place: { label, list: async () => [label], open }, gguf: label };
  }
  const name = fileNameOf(url);
  const gguf = GGUF.test(name) || PART.test(name) ? name : undefined;
  return {
    place: new Downloads(new Site(url, gguf !== undefined, options.fetch, task), options.onProgress, task),
    gguf,
  };
}

async function resolve(source: ModelSource, options: SourceOptions, task: Task): Promise<Found | HubAddress> {
  const text = textOf(source);
  if (text === undefined) return fromPicked(source, task);
  const address = hubAddressOf(text);
  if (address) return address;
  const found = await platform.locate(text, isHubName(text) && !GGUF.test(text) && !PART.test(text), task);
  if (!found) return { name: text, folder: '' };
  return 'place' in found ? found : 'href' in found ? fromUrl(found, options, task) : fromBlob(found);
}

/** `isAlone` tells that the source is a GGUF, which is then the whole model. */
export async function locate(
  source: ModelSource,
  options: SourceOptions,
  task: Task,
): Promise<Found & { isAlone: boolean }> {
  const found = await resolve(source, options, task);
  const file = options.file && innerPath(options.file);
  if (found.gguf && PART.test(found.gguf)) {
    throw task.error(
      'ARGUMENT',
      `${quote(found.gguf)} is one file of a model; pass the folder that holds it`,
    );
  }
  if (found.gguf && file && file !== found.gguf) {
    throw task.error('ARGUMENT', `the source is the file ${quote(found.gguf)}, so leave out the option file`);
  }
  if ('place' in found) {
    if (options.revision === undefined) return { ...found, gguf: found.gguf ?? file, isAlone: !!found.gguf };
    const problem = `revision is for a model on huggingface.co, and ${quote(found.place.label)} is not one`;
    throw task.error('ARGUMENT', problem);
  }
  const revision = options.revision ?? found.revision;
  const token = options.token ?? (await platform.savedToken?.());
  const hub = new Hub({ ...found, revision }, { ...platform.hubSettings(), token }, options.fetch, task);
  return { place: new Downloads(hub, options.onProgress, task), gguf: found.gguf ?? file, isAlone: false };
}
