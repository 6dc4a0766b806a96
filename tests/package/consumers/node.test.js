import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { currentNode, oldestNode } from '../../../scripts/lib/toolchain.js';
import { repository } from '../../support/server.js';
import { expected, job } from './job.js';
import { addSubpathEntry, projectWithTarball, scratchProject, tools } from './project.js';

const project = await projectWithTarball();
addSubpathEntry(project);
const print = `(${job})(ht).then((result) => console.log(JSON.stringify(result)));`;
const withSubpath = (entry) => `
  import * as ht from '${entry}';
  import { makeQuery } from 'halftensor/subpath';
  (${job})(ht, makeQuery).then((result) => console.log(JSON.stringify(result)));`;

async function output(node, name, source, flags = []) {
  project.write({ [name]: source });
  const { stdout, stderr } = await project.run(node, [...flags, name]);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

describe.each([
  ['Node 20', oldestNode()],
  ['a current Node', currentNode()],
])('on %s', (_, node) => {
  test('import', async () => {
    expect(await output(node, 'main.mjs', `import * as ht from 'halftensor'; ${print}`)).toEqual(expected);
  });

  test('require', async () => {
    expect(await output(node, 'main.cjs', `const ht = require('halftensor'); ${print}`)).toEqual(expected);
  });

  test('import and require give the same names over one heap', async () => {
    const source = `
      import { createRequire } from 'node:module';
      import * as imported from 'halftensor';
      const required = createRequire(import.meta.url)('halftensor');
      await imported.init();
      required.zeros([1024]);
      const differing = Object.keys({ ...imported, ...required }).filter((name) => imported[name] !== required[name]);
      console.log(JSON.stringify([differing, imported.memory().totalBytes]));`;
    expect(await output(node, 'both.mjs', source)).toEqual([[], 4096]);
  });

  test.each([
    ['halftensor', 2],
    ['halftensor/inline', 1],
  ])('a subpath entry shares the heap of %s', async (entry, threads) => {
    expect(await output(node, 'subpath.mjs', withSubpath(entry))).toEqual({ ...expected, threads });
  });

  test('a Jest project with no configuration', async () => {
    project.write({
      'job.test.js': `
        const ht = require('halftensor');
        test('job', async () => expect(await (${job})(ht)).toEqual(${JSON.stringify(expected)}), 60000);`,
    });
    const { stdout, stderr } = await project.run(node, [
      join(repository, 'node_modules/jest/bin/jest.js'),
      '--json',
    ]);
    expect(JSON.parse(stdout)).toMatchObject({ success: true, numPassedTests: 1 });
    expect(stderr).not.toMatch(/did not exit/);
  });
});

test.each(['node.mjs', 'server.mjs', 'browser.js', 'embedded.js', 'web.js', 'inline.js'])(
  'importing %s on a server does nothing until init()',
  async (entry) => {
    const source = `
      import { subscribe } from 'node:diagnostics_channel';
      const effects = [];
      subscribe('worker_threads', () => effects.push('Worker'));
      globalThis.fetch = () => effects.push('fetch');
      globalThis.WebAssembly = new Proxy(WebAssembly, { get: (target, name) => (effects.push(name), target[name]) });
      const globals = Object.getOwnPropertyNames(globalThis);
      const ht = await import('./node_modules/halftensor/dist/${entry}');
      effects.push(...Object.getOwnPropertyNames(globalThis).filter((name) => !globals.includes(name)));
      console.log(JSON.stringify([typeof ht.init, effects]));`;
    expect(await output(currentNode(), 'render.mjs', source)).toEqual(['function', []]);
  },
);

describe('a server that is bundled into one file', () => {
  const deployment = scratchProject();

  async function bundled(source, format, ...flags) {
    project.write({ 'server.js': source });
    const args = ['server.js', '--bundle', '--platform=node', `--format=${format}`, ...flags];
    return (await project.run(join(repository, 'node_modules/.bin/esbuild'), args, { maxBuffer: Infinity }))
      .stdout;
  }

  test.each([
    ['cjs', 'bundled.cjs'],
    ['esm', 'bundled.mjs'],
  ])('as %s runs the inlined entry, and a subpath entry, on one thread', async (format, name) => {
    const source = await bundled(withSubpath('halftensor/inline'), format);
    expect(await output(oldestNode(), name, source)).toEqual({ ...expected, threads: 1 });
  });

  test.each(['cjs', 'esm'])('as %s has file paths if it also imports the main entry', async (format) => {
    const server = `
      import * as ht from 'halftensor/inline';
      import 'halftensor';
      ht.init()
        .then(() => ht.save('kept.npy', ht.tensor([1, 2])))
        .then(() => ht.loadTensor('kept.npy'))
        .then((tensor) => console.log(JSON.stringify(tensor.toArray())));`;
    const name = format === 'cjs' ? 'files.cjs' : 'files.mjs';
    expect(await output(oldestNode(), name, await bundled(server, format))).toEqual([1, 2]);
  });

  test.each([
    ['cjs', 'server.cjs'],
    ['esm', 'server.mjs'],
  ])('as %s runs the main entry with threads, and needs no other file', async (format, name) => {
    deployment.write({ [name]: await bundled(withSubpath('halftensor'), format) });
    const { stdout, stderr } = await deployment.run(oldestNode(), [name]);
    expect([JSON.parse(stdout), stderr]).toEqual([expected, '']);
  });

  describe('by a bundler that ignores the module condition', () => {
    test('runs the main entry if its files are copied beside it', async () => {
      const files = ['halftensor.wasm', 'glue.cjs'];
      const read = (name) => readFileSync(join(project.folder, 'node_modules/halftensor/dist', name));
      project.write(Object.fromEntries(files.map((name) => [`deployed/${name}`, read(name)])));
      const source = await bundled(withSubpath('halftensor'), 'cjs', '--conditions=');
      expect(await output(oldestNode(), 'deployed/server.cjs', source)).toEqual(expected);
    });

    test.each([
      ['cjs', 'bundled.cjs'],
      ['esm', 'bundled.mjs'],
    ])('as %s runs the inlined entry', async (format, name) => {
      const source = await bundled(
        `import * as ht from 'halftensor/inline'; ${print}`,
        format,
        '--conditions=',
      );
      expect(await output(oldestNode(), name, source)).toEqual({ ...expected, threads: 1 });
    });
  });
});

test('the command is installed, and nothing else is', async () => {
  const { stdout } = await project.run('node_modules/.bin/halftensor', ['--version']);
  expect(stdout).toMatch(/\d+\.\d+\.\d+/);
  const installed = readdirSync(join(project.folder, 'node_modules')).filter((name) => !name.startsWith('.'));
  expect(installed).toEqual(['halftensor']);
});

test.each([
  ['nodenext', 'nodenext', 'typed.mts'],
  ['node16', 'node16', 'typed.cts'],
  ['bundler', 'esnext', 'typed.ts'],
])('a strict TypeScript project compiles with %s resolution', async (moduleResolution, module, name) => {
  const compilerOptions = {
    strict: true,
    exactOptionalPropertyTypes: true,
    noUncheckedIndexedAccess: true,
    // The package's declarations are still checked.
    skipDefaultLibCheck: true,
    noEmit: true,
    target: 'es2022',
    types: [],
    module,
    moduleResolution,
  };
  project.write({
    'tsconfig.json': JSON.stringify({ compilerOptions, files: [name] }),
    [name]: readFileSync(new URL('typed.ts', import.meta.url)),
  });
  expect((await project.run(join(repository, 'node_modules/.bin/tsc'), [])).stdout).toBe('');
});

test('publint finds nothing', async () => {
  const { stdout } = await project.run(join(tools, '.bin/publint'), ['run', project.tarball, '--strict']);
  expect(stdout).not.toMatch(/Errors|Warnings/);
});

test('are-the-types-wrong finds nothing', async () => {
  const { stdout } = await project.run(join(tools, '.bin/attw'), [project.tarball]);
  expect(stdout).toMatch(/No problems found/);
});
