// Checks the library's types, which hold it to the core's names and signatures, and emits the declarations.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { TaskError, announce, root } from '../lib/process.js';
import { replaceFiles } from './files.js';
import { SUBPATHS } from './subpaths.js';
import { release } from './variants.js';

const sources = join(root, 'bindings/js');

/** @param {string} folder */
function filesUnder(folder) {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  return names.filter((name) => name.endsWith('.ts')).sort();
}

async function emit() {
  const { default: ts } = await import('typescript');
  const { config } = ts.readConfigFile(join(sources, 'tsconfig.json'), ts.sys.readFile);
  const { options, fileNames } = ts.parseJsonConfigFileContent(config, ts.sys, sources);
  const program = ts.createProgram(fileNames, {
    ...options,
    noEmit: false,
    declaration: true,
    emitDeclarationOnly: true,
  });
  const errors = ts.getPreEmitDiagnostics(program);
  if (errors.length > 0) {
    const host = ts.createCompilerHost(options);
    throw new TaskError(`the library has type errors:\n${ts.formatDiagnostics(errors, host)}`);
  }
  const emitted = new Map();
  program.emit(undefined, (path, text) => emitted.set(relative(sources, path), text));

  // Only what the entries lead to ships. A Set's iterator also visits what is added on the way.
  const reached = new Set(['index.d.ts', ...SUBPATHS.map((name) => join(name, 'index.d.ts'))]);
  for (const name of reached) {
    for (const { fileName } of ts.preProcessFile(emitted.get(name)).importedFiles) {
      reached.add(join(dirname(name), fileName.replace(/\.js$/, '.d.ts')));
    }
  }
  return Object.fromEntries([...reached].map((name) => [name, emitted.get(name)]));
}

export async function buildDeclarations() {
  const hash = createHash('sha256').update(readFileSync(new URL(import.meta.url)));
  for (const name of filesUnder(sources)) hash.update(name).update(readFileSync(join(sources, name)));
  const digest = hash.digest('hex');
  const record = join(root, 'build/declarations.sha256');
  const folder = join(release.packageFolder, 'types');
  if (existsSync(folder) && existsSync(record) && readFileSync(record, 'utf8') === digest) return;

  announce('checking the types, and writing their declarations');
  const files = await emit();
  // One CommonJS set serves `require`, and `import` through index.d.ts, so that the classes are the same.
  replaceFiles(folder, { ...files, 'package.json': '{ "type": "commonjs" }\n' });
  replaceFiles(release.packageFolder, { 'index.d.ts': "export * from './types/index.js';\n" });
  for (const name of SUBPATHS) {
    const wrapper = `export * from '../types/${name}/index.js';\n`;
    replaceFiles(join(release.packageFolder, name), { 'index.d.ts': wrapper });
  }
  for (const name of filesUnder(folder)) if (!(name in files)) rmSync(join(folder, name));
  replaceFiles(join(root, 'build'), { 'declarations.sha256': digest });
}
