import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';

const gzippedBytes = (name) => gzipSync(readFileSync(`dist/${name}`), { level: 9 }).length;

test.each(['halftensor.wasm', 'halftensor-relaxed.wasm'])(
  'the JavaScript and %s gzip to under 200 KB',
  (binary) => {
    expect(gzippedBytes('web.js') + gzippedBytes('glue.js') + gzippedBytes(binary)).toBeLessThan(200_000);
  },
);

// A dynamic import breaks Vite inside a user's Worker, and a bare one breaks a page with no bundler.
test.each([
  ['web.js', ['./glue.js']],
  ['glue.js', []],
  ['inline.js', []],
])('%s imports only %j', async (name, allowed) => {
  const { build } = await import('esbuild');
  const options = { bundle: true, external: ['*'], format: 'esm', metafile: true, write: false };
  const { metafile } = await build({ entryPoints: [`dist/${name}`], ...options });
  expect(metafile.inputs[`dist/${name}`].imports.map(({ path }) => path)).toEqual(allowed);
  // esbuild lists no import whose path is computed.
  expect(readFileSync(`dist/${name}`, 'utf8').match(/(?<![.\w])import\(.{0,40}/g)).toBeNull();
});
