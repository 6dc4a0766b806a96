// Writes the TypeScript that follows from the C++.
import { join } from 'node:path';
import { root } from '../../lib/process.js';
import { replaceFiles } from '../files.js';
import { callModules } from './calls.js';
import { readDescription } from './description.js';
import { factModules } from './facts.js';

const NOTICE = '// The build writes this file from the C++, by scripts/build/bindings/. Do not edit it.';

/** @param {string} json What the program in bindings/embind/describe/ printed. */
export function writeBindings(json) {
  const description = readDescription(json);
  const modules = Object.entries({ ...factModules(description), ...callModules(description.bindings) });
  const files = modules.map(([path, source]) => [path, `${NOTICE}\n\n${source}\n`]);
  replaceFiles(join(root, 'bindings/js'), Object.fromEntries(files));
}
