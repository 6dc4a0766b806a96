// Where the page's models come from: huggingface.co through the browser's cache, or a folder that the user picked.
import { download } from '../../../examples/models/checkpoint.js';
import type { ModelFolder } from '../../../examples/models/checkpoint.js';
import type { PickedFolder } from '../ui/files.js';
import type { Job } from './job.js';

export function pickedFolder({ name, files }: PickedFolder): ModelFolder {
  return { name, read: async (file) => files.get(file) ?? null };
}

export function hubFolder(job: Job, name: string): ModelFolder {
  return {
    name,
    async read(file) {
      // Plain HTTP has no cache, and a private window or a full disk may refuse it. The model still runs.
      const cache = await globalThis.caches?.open('halftensor-models').catch(() => undefined);
      const key = `/${name}/${file}`;
      const cached = await cache?.match(key);
      if (cached) return cached.blob();
      const blob = await download(
        name,
        file,
        (body) => new Response(body).blob(),
        job.streaming(`Downloading ${file}`),
      );
      if (blob) await cache?.put(key, new Response(blob)).catch(() => undefined);
      return blob;
    },
  };
}
