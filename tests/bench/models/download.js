// The code that a page fetches before it can run a model, gzipped.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { outputOf } from '../../../scripts/lib/process.js';
import { repository } from '../../support/server.js';
import { WLLAMA_VERSIONS, wllamaBinaries } from '../peers/wllama.js';
import { heading, row } from '../table.js';

const TRANSFORMERS = '@huggingface/transformers@4.3.2';

const read = (folder, ...files) => files.map((file) => readFileSync(join(folder, file)));

/** All that a module exports, as a bundler would minify it, and the files that it loads. */
async function ourFiles(contents) {
  const stdin = { contents, resolveDir: repository };
  const { outputFiles } = await build({ stdin, bundle: true, minify: true, format: 'esm', write: false });
  return [outputFiles[0].contents, ...read(join(repository, 'dist'), 'glue.js', 'halftensor-relaxed.wasm')];
}

/** Only the tarballs are fetched, since installing transformers.js brings 500 MB of native libraries. */
function transformersFiles() {
  const scratch = mkdtempSync(join(tmpdir(), 'halftensor-bench-'));
  function unpack(name) {
    const folder = mkdtempSync(join(scratch, 'package-'));
    const tarball = outputOf('npm', ['pack', '--silent', name], { cwd: folder }).trim();
    outputOf('tar', ['xzf', tarball, '--strip-components=1'], { cwd: folder });
    return folder;
  }
  try {
    const library = unpack(TRANSFORMERS);
    const { dependencies } = JSON.parse(read(library, 'package.json'));
    const runtime = unpack(`onnxruntime-web@${dependencies['onnxruntime-web']}`);
    const withBinary = (name) => [
      ...read(library, 'dist/transformers.min.js'),
      ...read(runtime, `dist/${name}.mjs`, `dist/${name}.wasm`),
    ];
    const label = `transformers.js ${TRANSFORMERS.split('@').at(-1)}`;
    return {
      [label]: withBinary('ort-wasm-simd-threaded.asyncify'),
      [`${label}, set to its binary without WebGPU`]: withBinary('ort-wasm-simd-threaded'),
    };
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

function wllamaFiles(version) {
  const [binary] = Object.values(wllamaBinaries(version));
  return read(
    join(repository, `tests/bench/peers/node_modules/wllama-${version}/esm`),
    'index.min.js',
    binary,
  );
}

const gzipped = (files) => files.reduce((sum, file) => sum + gzipSync(file, { level: 9 }).length, 0);
const kilobytes = (bytes) => `${Math.round(bytes / 1e3).toLocaleString('en')} KB`;

export async function compareDownloads() {
  heading('Download, code only', 'Library', 'Gzipped', 'Ratio');
  const core = `export * from 'halftensor';`;
  const ours = gzipped(await ourFiles(`${core} export * from 'halftensor/models';`));
  row('`halftensor` alone', kilobytes(gzipped(await ourFiles(core))), '');
  row('`halftensor` and `halftensor/models`', kilobytes(ours), '');
  const wllamas = WLLAMA_VERSIONS.map((version) => [`wllama ${version}`, wllamaFiles(version)]);
  for (const [name, files] of [...Object.entries(transformersFiles()), ...wllamas]) {
    const theirs = gzipped(files);
    row(name, kilobytes(theirs), (theirs / ours).toFixed(1));
  }
}
