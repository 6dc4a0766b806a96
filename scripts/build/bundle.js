// Bundles the TypeScript into the package's entries. It checks no types and compiles no C++.
import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { build } from 'esbuild';
import { exclusively } from '../lib/lock.js';
import { TaskError, root } from '../lib/process.js';
import { manifest, replaceFiles } from './files.js';
import { squeezed } from './squeeze.js';
import { runtimeOf } from './runtime.js';
import { STATELESS, SUBPATHS } from './subpaths.js';

/** @typedef {Record<string, { external: string } | { source: string }>} Modules By the name that imports them. */

/** Jest's jsdom has the export conditions of a page's bundler, but only the bundler applies `browser` to this line. */
const REQUIRED = "module.exports = require('./node.cjs');\n";

/**
 * @param {Modules} modules
 * @returns {import('esbuild').Plugin}
 */
function supply(modules) {
  return {
    name: 'supply',
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /^[#.]/ }, ({ path }) => {
        const module = modules[path];
        if (!module) return undefined;
        if ('external' in module) return { path: module.external, external: true };
        return { path, namespace: 'supplied', pluginData: module.source };
      });
      onLoad({ filter: /./, namespace: 'supplied' }, ({ pluginData }) => ({ contents: pluginData }));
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
 * @param {string} entry Under bindings/js/.
 * @param {Modules} modules
 * @param {import('esbuild').BuildOptions} options
 */
async function bundleEntry(entry, modules, options) {
  const result = await build({
    absWorkingDir: root,
    entryPoints: [`bindings/js/${entry}`],
    bundle: true,
    format: 'esm',
    target: 'es2022',
    // Bundled libraries then use only what every runtime has.
    conditions: ['browser'],
    legalComments: 'none',
    ...options,
    plugins: [supply(modules), ...(options.plugins ?? [])],
    metafile: true,
    write: false,
  }).catch(() => {
    throw new TaskError(`cannot bundle ${entry}`);
  });
  const inputs = Object.keys(result.metafile.inputs);
  checkNotices(inputs);
  return {
    inputs,
    text: result.outputFiles.map((file) => file.text).join(''),
    exports: Object.values(result.metafile.outputs).flatMap((output) => output.exports),
  };
}

/**
 * An entry that imports the library from a file, which it shares with the other entries.
 * @param {string} entry
 * @param {{ path: string, names: string[] }} library
 * @param {Modules} modules
 * @param {import('esbuild').BuildOptions} options
 */
async function thinEntry(entry, { path, names }, modules, options) {
  const shared = {
    './library.js': { external: path },
    '../index.js': { source: `export { ${names.join(', ')} } from './library.js';` },
  };
  const { text, inputs } = await bundleEntry(entry, { ...modules, ...shared }, options);
  // Everything that holds state imports from core/.
  const copied = inputs.find((input) => input.startsWith('bindings/js/core/'));
  if (copied) throw new TaskError(`${entry} would hold a second copy of ${copied}`);
  return text;
}

/**
 * @param {Modules} common
 * @param {string[]} names
 */
async function nodeFiles(common, names) {
  const modules = { ...common, '#installed': { external: './installed.cjs' } };
  // CommonJS, so that `import` and `require` reach the same copy.
  const library = { path: './library.cjs', names };
  const inject = ['bindings/js/entries/globals.node.ts'];
  const asCommonJs = /** @type {const} */ ({ platform: 'node', format: 'cjs', inject });
  const command = { platform: /** @type {const} */ ('node'), banner: { js: '#!/usr/bin/env node' } };
  return {
    'library.cjs': (await bundleEntry('entries/library.node.ts', common, asCommonJs)).text,
    'node.cjs': await thinEntry('entries/node.ts', library, modules, asCommonJs),
    // Node starts sooner by this wrapper.
    'node.mjs': `import entry from './node.cjs';\nexport const { ${names.join(', ')} } = entry;\n`,
    'required.cjs': REQUIRED,
    'installed.cjs': readFileSync(join(root, 'bindings/js/loader/installed.cjs')),
    'cli.mjs': (await bundleEntry('cli/main.ts', modules, command)).text,
  };
}

/**
 * @param {Modules} common
 * @param {string[]} names
 * @param {import('./runtime.js').Runtime} runtime
 */
async function bundlerAndPageFiles(common, names, { files, serverGlue }) {
  const wasmFiles = Object.entries(files).filter(([name]) => name.endsWith('.wasm'));
  const binaries = constants({
    binariesInBase64: Object.fromEntries(wasmFiles.map(([name, bytes]) => [name, bytes.toString('base64')])),
  });
  const holding = (/** @type {string} */ glue, /** @type {string} */ workerSource) => ({
    ...common,
    '#binaries': { external: './binaries.js' },
    '#glue': { source: glue },
    '#worker': constants({ workerSource }),
  });
  const web = { ...common, '#glue': { external: './glue.js' } };
  const inline = holding(String(files['glue.js']), String(files['glue.js']));
  const server = holding(serverGlue, String(files['glue.cjs']));
  // Node may run these entries unbundled, so package.json chooses their library.
  const eitherLibrary = { path: '#library', names };
  const options = { minify: true };
  return {
    'library.js': await squeezed((await bundleEntry('entries/library.ts', common, options)).text),
    'binaries.js': binaries.source,
    'browser.js': await thinEntry('entries/web.ts', { path: './library.js', names }, web, options),
    'embedded.js': await thinEntry('entries/inline.ts', eitherLibrary, inline, options),
    'server.mjs': await thinEntry('entries/server.ts', eitherLibrary, server, {
      ...options,
      platform: 'node',
    }),
    // For pages with no bundler, the two entries with the library inside.
    'web.js': await squeezed((await bundleEntry('entries/web.ts', web, options)).text),
    'inline.js': (await bundleEntry('entries/inline.ts', { ...inline, '#binaries': binaries }, options)).text,
  };
}

/**
 * Turns imports of the public API, and of the one `TensorError`, into imports of the main entry.
 * @param {string} main
 * @returns {import('esbuild').Plugin}
 */
function importingMain(main) {
  return {
    name: 'importing-main',
    setup({ onResolve }) {
      onResolve({ filter: /^\.[./\w]*\/(index|errors)\.js$/ }, ({ path, resolveDir }) => {
        const file = relative(join(root, 'bindings/js'), join(resolveDir, path)).replaceAll('\\', '/');
        return ['index.js', 'core/errors.js'].includes(file) ? { path: main, external: true } : undefined;
      });
    },
  };
}

/**
 * An entry that is built on the main one, whose heap it shares.
 * @param {string} name
 * @param {boolean} isForNodeOnly
 */
async function subpathFiles(name, isForNodeOnly) {
  const allowed = [`${name}/`, `entries/${name}.node.ts`, 'entries/globals.node.ts', ...STATELESS];
  /** @type {(entry: string, main: string, options: import('esbuild').BuildOptions) => Promise<string>} */
  const textOf = async (entry, main, options) => {
    const { text, inputs } = await bundleEntry(entry, {}, { ...options, plugins: [importingMain(main)] });
    const copied = inputs.find(
      (input) =>
        input.startsWith('bindings/js/') && !allowed.some((path) => input.startsWith(`bindings/js/${path}`)),
    );
    if (copied)
      throw new TaskError(`${entry} would hold a second copy of ${copied}; see scripts/build/subpaths.js`);
    return text;
  };
  const [forNode, forPages] = [`entries/${name}.node.ts`, `${name}/index.ts`];
  const inject = ['bindings/js/entries/globals.node.ts'];
  return {
    [`${name}/node.mjs`]: await textOf(forNode, manifest.name, { platform: 'node' }),
    [`${name}/node.cjs`]: await textOf(forNode, manifest.name, { platform: 'node', format: 'cjs', inject }),
    [`${name}/required.cjs`]: REQUIRED,
    ...(!isForNodeOnly && {
      [`${name}/browser.js`]: await textOf(forPages, manifest.name, { minify: true }),
      [`${name}/web.js`]: await textOf(forPages, '../web.js', { minify: true }),
    }),
  };
}

/**
 * Writes a variant's package folder, or nothing if any entry fails.
 * @param {import('./variants.js').Variant} variant
 */
export async function bundle(variant) {
  await exclusively(variant.linkedFolder, async () => {
    const runtime = await runtimeOf(variant);
    const { stamp, workerName, files } = runtime;
    const common = {
      '#build': constants({ stamp, workerName, version: manifest.version, pages: variant.pages }),
    };
    const { exports: names } = await bundleEntry('index.ts', common, {});
    const entries = await Promise.all([
      nodeFiles(common, names),
      variant.sanitizers ? {} : bundlerAndPageFiles(common, names, runtime),
      ...SUBPATHS.map((name) => subpathFiles(name, Boolean(variant.sanitizers))),
    ]);
    replaceFiles(variant.packageFolder, Object.assign(files, ...entries));
  });
}
