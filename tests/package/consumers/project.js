import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { execute } from '../../support/child.js';
import { repository } from '../../support/server.js';

/** Bundlers, runtimes and linters that only these tests use. `npm run test:all` installs them. */
export const tools = fileURLToPath(new URL('tools/node_modules/', import.meta.url));

/** An empty npm project in a temporary folder, which goes when the test file ends. */
export function scratchProject() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'halftensor-consumer-')));
  afterAll(() => rmSync(folder, { recursive: true }));
  // A user's shell has none of the settings that npm and Jest give their children.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(?!config_)|NODE_ENV$|JEST_|NODE_OPTIONS$)/.test(name),
    ),
  );
  const project = {
    folder,
    env,
    write(files) {
      for (const [name, text] of Object.entries(files)) {
        mkdirSync(dirname(join(folder, name)), { recursive: true });
        writeFileSync(join(folder, name), text);
      }
    },
    run: (program, args, options) => execute(program, args, { cwd: folder, env, ...options }),
    /** Runs a server in Node for as long as `use` takes, which receives the first URL that the server prints. */
    async whileServing(args, moreEnv, use) {
      const server = spawn(process.execPath, args, {
        cwd: folder,
        env: { ...env, NO_COLOR: '1', ...moreEnv },
        stdio: ['pipe', 'pipe', 'inherit'],
      });
      const exited = once(server, 'exit');
      try {
        let url;
        for await (const line of createInterface(server.stdout))
          if ((url = /http:\S+/.exec(line)?.[0])) break;
        await use(url);
      } finally {
        server.kill();
        await exited;
      }
    },
  };
  project.write({ 'package.json': '{ "name": "consumer", "private": true }' });
  return project;
}

/** A scratch project that has installed the packed tarball, with no network and no install script. */
export async function projectWithTarball() {
  const project = scratchProject();
  const { stdout } = await project.run('npm', ['pack', '--ignore-scripts', '--silent', repository]);
  const tarball = join(project.folder, stdout.trim());
  await project.run('npm', ['install', '--offline', '--ignore-scripts', '--no-audit', tarball]);
  return { ...project, tarball };
}

/** Copies packages, and those that they need, from a `node_modules`. Turbopack follows no link out of a project. */
export function addPackages(project, source, names) {
  const reached = new Set(names);
  for (const name of reached) {
    cpSync(join(source, name), join(project.folder, 'node_modules', name), { recursive: true });
    const manifest = JSON.parse(readFileSync(join(source, name, 'package.json'), 'utf8'));
    for (const needed of Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies })) {
      if (existsSync(join(source, needed))) reached.add(needed);
    }
  }
}

/** Gives the installed package a subpath entry, `halftensor/subpath`, that is built on the main one. */
export function addSubpathEntry(project) {
  const manifest = JSON.parse(
    readFileSync(join(project.folder, 'node_modules/halftensor/package.json'), 'utf8'),
  );
  manifest.exports['./subpath'] = './dist/subpath.js';
  project.write({
    'node_modules/halftensor/package.json': JSON.stringify(manifest),
    'node_modules/halftensor/dist/subpath.js': `
      import { init, tensor } from 'halftensor';
      export const makeQuery = (values) => init().then(() => tensor(values));`,
  });
}
