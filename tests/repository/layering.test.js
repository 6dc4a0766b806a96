import { readFileSync, readdirSync } from 'node:fs';
import { posix } from 'node:path';
import ts from 'typescript';
import { STATELESS, SUBPATHS } from '../../scripts/build/subpaths.js';
import { sourceFiles } from '../../scripts/lib/source-files.js';

function sources(...patterns) {
  const paths = sourceFiles(...patterns);
  expect(paths).not.toEqual([]);
  return paths.map((path) => ({ path, text: readFileSync(path, 'utf8') }));
}

describe('C++', () => {
  test.each([
    ['src/base/', ['base']],
    ['src/simd/', ['simd']],
    ['src/kernels/', ['kernels', 'simd']],
    ['src/tensor/', ['tensor', 'base']],
    ['src/drivers/', ['drivers', 'tensor', 'base', 'kernels']],
    ['src/ops/', ['ops', 'drivers', 'tensor', 'base', 'kernels']],
    ['bindings/embind/', ['.', 'describe', 'ops', 'drivers', 'tensor', 'base']],
  ])('%s includes only from %j', (layer, allowed) => {
    const breaches = sources(layer).flatMap(({ path, text }) =>
      [...text.matchAll(/^\s*#\s*include "(.+)"/gm)]
        .filter(
          ([, header]) =>
            !allowed.includes(posix.normalize(header).includes('/') ? header.split('/')[0] : '.'),
        )
        .map(([, header]) => `${path}: ${header}`),
    );
    expect(breaches).toEqual([]);
  });

  test.each([
    ['SIMD intrinsics', 'src/simd/', /wasm_simd128\.h|\bwasm_(v128|[ifu]\d+x\d+)_/],
    ['Embind', 'bindings/embind/', /emscripten\/(bind|val)\.h/],
  ])('%s: only in %s', (_, layer, pattern) => {
    const users = sources('src/', 'bindings/embind/').filter(({ text }) => pattern.test(text));
    expect(users).not.toEqual([]);
    expect(users.map(({ path }) => path).filter((path) => !path.startsWith(layer))).toEqual([]);
  });
});

describe('JavaScript', () => {
  /** Each import in a folder as `from -> to`, with a relative target resolved. */
  function imports(folder) {
    return sources(`${folder}*.ts`, `${folder}*.js`).flatMap(({ path, text }) =>
      ts.preProcessFile(text, true, true).importedFiles.map(({ fileName }) => {
        return `${path} -> ${fileName.startsWith('.') ? posix.join(posix.dirname(path), fileName) : fileName}`;
      }),
    );
  }

  test.each([
    ['examples/', "the package's public entry", /-> (bindings|dist|build|tests|scripts|web)\//],
    [
      'web/',
      "that entry, the examples and llama.cpp's rules",
      /-> (?!bindings\/js\/cli\/llama-cpp\.js)(bindings|dist|build|tests|scripts)\//,
    ],
    ['bindings/js/', 'itself and libraries', /-> (dist|build|tests|scripts|web|examples)\/|-> halftensor/],
  ])('%s uses only %s', (folder, _, breach) => {
    expect(imports(folder).filter((line) => breach.test(line))).toEqual([]);
  });

  /** The folders of bindings/js/, and what else each may import there. */
  const LAYERS = {
    core: [],
    loader: ['core'],
    lifetime: ['core'],
    tensor: ['core', 'lifetime'],
    io: ['core', 'lifetime', 'tensor'],
    interop: ['core', 'lifetime', 'tensor', 'io'],
    tensorflow: ['core', 'lifetime', 'tensor', 'io', 'interop'],
    models: ['core', 'io', 'index.js'],
    vectors: ['core', 'io', 'index.js'],
    entries: ['loader', 'io', 'index.js', 'models', 'vectors'],
    cli: ['core', 'tensor', 'io', 'entries'],
  };

  test('every folder of bindings/js/ is a layer', () => {
    const folders = sources('bindings/js/*/*').map(({ path }) => path.split('/')[2]);
    expect(new Set(folders)).toEqual(new Set(Object.keys(LAYERS)));
  });

  test.each(Object.entries(LAYERS))('bindings/js/%s/ imports only from %j', (layer, allowed) => {
    const breaches = imports(`bindings/js/${layer}/`).filter((line) => {
      const target = /-> bindings\/js\/([^/]+)/.exec(line)?.[1] ?? layer;
      return ![layer, ...allowed].includes(target);
    });
    expect(breaches).toEqual([]);
  });

  test.each(SUBPATHS)(
    'bindings/js/%s/ uses the public entry, and of the rest only what has no state',
    (name) => {
      const allowed = [`${name}/`, 'index.ts', 'core/errors.ts', ...STATELESS].map(
        (path) => `bindings/js/${path}`,
      );
      const breaches = imports(`bindings/js/${name}/`).filter((line) => {
        const target = line.split(' -> ')[1].replace(/js$/, 'ts');
        return target.startsWith('bindings/') && !allowed.some((path) => target.startsWith(path));
      });
      expect(breaches).toEqual([]);
    },
  );

  test('no file of bindings/js/ imports itself through others, types included', () => {
    // The generated files are not in Git, and take part too.
    const paths = readdirSync('bindings/js', { recursive: true }).filter((path) => path.endsWith('.ts'));
    let waiting = paths.map((path) => {
      const { importedFiles } = ts.preProcessFile(readFileSync(`bindings/js/${path}`, 'utf8'), true, true);
      const needs = importedFiles.map(({ fileName }) => posix.join(posix.dirname(path), fileName));
      return { name: path.replace(/ts$/, 'js'), needs };
    });
    // Take away files that need nothing more, until only circles and their users are left.
    for (let before; waiting.length !== before;) {
      before = waiting.length;
      const names = new Set(waiting.map(({ name }) => name));
      waiting = waiting.filter(({ needs }) => needs.some((name) => names.has(name)));
    }
    expect(waiting.map(({ name }) => name)).toEqual([]);
  });

  test("Node's modules are only in the command and in files named *.node.ts", () => {
    const users = imports('bindings/js/').filter((line) => line.includes('-> node:'));
    expect(users.filter((line) => !/^bindings\/js\/cli\/|\.node\.ts ->/.test(line))).toEqual([]);
  });
});
