import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const fixturePath = (name) => fileURLToPath(new URL(`../fixtures/models/${name}`, import.meta.url));

/** PyTorch's or NumPy's answers, written by the scripts beside them. */
export const reference = (name) => JSON.parse(readFileSync(fixturePath(`${name}.json`), 'utf8'));

export const unpack = (base64) => [...new Float32Array(new Uint8Array(Buffer.from(base64, 'base64')).buffer)];

export const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);

export const cosine = (a, b) => dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));

export const largestDifference = (a, b) => Math.max(...b.map((value, index) => Math.abs(value - a[index])));

export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

/** The folder, with some settings of one JSON file replaced. */
export function withSettings(folder, changedFile, settings) {
  return {
    name: folder.name,
    async read(file) {
      const blob = await folder.read(file);
      if (file !== changedFile) return blob;
      return new Blob([JSON.stringify({ ...JSON.parse(await blob.text()), ...settings })]);
    },
  };
}
