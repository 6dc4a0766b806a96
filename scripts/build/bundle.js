// Bundles the TypeScript into the package's entries. It checks no types and compiles no C++.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { exclusively } from '../lib/lock.js';
import { TaskError, root } from '../lib/process.js';
import { manifest, replaceFiles } from './files.js';
import { runtimeFiles } from './runtime.js';

const LIBRARY = 'bindings/js/index.ts';

/**
 * Supplies the modules whose names begin with `#`.
 * @param {Record<string, { file: string } | { external: string } | { source: string }>} modules
 * @returns {import('esbuild').Plugin}
 */
function supply(modules) {
  return {
    name: 'supply',
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /^#/ }, ({ path }) => {
        const module = modules[path];
        if (!module) return undefined;
        if ('file' in module) return { path: join(root, 'bindings/js', module.file) };
        if ('external' in module) return { path: module.external, external: true };
        return { path, namespace: 'supplied', pluginData: module.source };
      });
      onLoad({ filter: /^#/, namespace: 'supplied' }, ({ pluginData }) => ({ contents: pluginData }));
    },
  };
}

/** @param {Record<string, unknown>} values */
function constants(values) {
  const lines = Object.entries(values).map(
    ([name, value]) => `export const ${name} = ${JSON.stringify(value)};`,
  );
  return { source: lines.join('\n') };
}

/** @param {string[]} inputs */
function checkNotices(inputs) {
  const notices = readFileSync(join(root, 'NOTICES.md'), 'utf8');
  for (const input of inputs) {
    const name = /node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(input)?.[1];
    if (name && !notices.includes(`## ${name}\n`))
      throw new TaskError(`${name} is bundled, but not in NOTICES.md`);
  }
}

/**
 * @param {string} entry
 * @param {Parameters<typeof supply>[0]} modules
 * @param {import('esbuild').BuildOptions} options
 */
async function bundleEntry(entry, modules, options) {
  const result = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    plugins: [supply(modules)],
    bundle: true,
    format: 'esm',
    target: 'es2022',
    // Bundled libraries then use only what every runtime has.
    conditions: ['browser'],
    legalComments: 'none',
    ...options,
    metafile: true,
    write: false,
  }).catch(() => {
    throw new TaskError(`cannot bundle ${entry}`);
  });
  checkNotices(Object.keys(result.metafile.inputs));
  return {
    text: result.outputFiles.map((file) => file.text).join(''),
    exports: Object.values(result.metafile.outputs).flatMap((output) => output.exports),
  };
}

/** @param {Parameters<typeof supply>[0]} common */
async function nodeEntries(common) {
  const modules = {
    ...common,
    '#host': { file: 'loader/host.node.ts' },
    '#filesystem': { file: 'io/filesystem.node.ts' },
    '#glue': { external: './glue.cjs' },
  };
  const [asModule, library, command] = await Promise.all([
    bundleEntry(LIBRARY, modules, { platform: 'node' }),
    bundleEntry(LIBRARY, modules, {
      platform: 'node',
      format: 'cjs',
      define: { 'import.meta.url': 'moduleUrl' },
      banner: { js: `'use strict';\nconst moduleUrl = require('node:url').pathToFileURL(__filename).href;` },
    }),
    bundleEntry('bindings/js/cli/main.ts', modules, {
      platform: 'node',
      banner: { js: '#!/usr/bin/env node' },
    }),
  ]);
  return {
    'node.cjs': library.text,
    // A wrapper, so that `import` and `require` reach the same heap.
    'node.mjs': `import library from './node.cjs';\nexport const { ${asModule.exports.join(', ')} } = library;\n`,
    'cli.mjs': command.text,
  };
}

/**
 * @param {Parameters<typeof supply>[0]} common
 * @param {Record<string, string | Buffer>} runtime
 */
async function webEntries(common, runtime) {
  const glueSource = String(runtime['glue.js']);
  const binaries = Object.entries(runtime).filter(([name]) => name.endsWith('.wasm'));
  const binariesInBase64 = Object.fromEntries(
    binaries.map(([name, bytes]) => [name, bytes.toString('base64')]),
  );
  const modules = { ...common, '#filesystem': { file: 'io/filesystem.web.ts' } };
  const [web, inline] = await Promise.all([
    bundleEntry(
      LIBRARY,
      { ...modules, '#host': { file: 'loader/host.web.ts' }, '#glue': { external: './glue.js' } },
      { minify: true },
    ),
    bundleEntry(
      LIBRARY,
      {
        ...modules,
        '#host': { file: 'loader/host.inline.ts' },
        '#glue': { source: glueSource },
        '#inlined': constants({ binariesInBase64, glueSource }),
      },
      { minify: true },
    ),
  ]);
  return { 'web.js': web.text, 'inline.js': inline.text };
}

/**
 * Writes a variant's package folder, or nothing if any entry fails.
 * @param {import('./variants.js').Variant} variant
 */
export async function bundle(variant) {
  await exclusively(variant.linkedFolder, async () => {
    const { stamp, files } = await runtimeFiles(variant);
    const common = { '#build': constants({ stamp, version: manifest.version, pages: variant.pages }) };
    const entries = await Promise.all([
      nodeEntries(common),
      variant.sanitizers ? {} : webEntries(common, files),
    ]);
    replaceFiles(variant.packageFolder, Object.assign(files, ...entries));
  });
}
