import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { describeInChromium, serve } from '../../support/browser.js';
import { ISOLATION } from '../../support/server.js';
import { expected, job } from './job.js';
import { pageVisitor } from './pages.js';
import { addPackages, projectWithTarball, scratchProject, tools } from './project.js';

const project = await projectWithTarball();
addPackages(project, tools, ['next', 'react', 'react-dom']);
const deployment = scratchProject();

const headers = Object.entries(ISOLATION).map(([key, value]) => ({ key, value }));

project.write({
  'next.config.mjs': `export default {
    output: 'standalone',
    // A build would otherwise ask the npm registry about advisories.
    experimental: { agentUpgrade: false },
    headers: async () => [{ source: '/:path*', headers: ${JSON.stringify(headers)} }],
  };`,
  'app/layout.js': `
    export const metadata = { icons: 'data:,' };
    export default ({ children }) => <html><body>{children}</body></html>;`,
  'app/job.js': `import * as ht from 'halftensor'; export default () => (${job})(ht).catch(String);`,
  'app/worker.js': "import job from './job.js'; job().then((result) => postMessage(result));",
  'app/page.js': `'use client';
    import { useEffect } from 'react';
    import job from './job.js';
    export default function Page() {
      useEffect(() => {
        const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
        const inWorker = new Promise((resolve) => (worker.onmessage = (event) => resolve(event.data)));
        Promise.all([job(), inWorker]).then((results) => (window.outcome = results));
      }, []);
      return null;
    }`,
  'app/api/route.js':
    "import job from '../job.js'; export const GET = async () => Response.json(await job());",
});

/** Next.js takes port 0 for none, and then uses 3000. */
async function freePort() {
  const server = await serve();
  await server.close();
  return new URL(server.url).port;
}

describeInChromium('Next.js', () => {
  const visit = pageVisitor();
  const env = { ...project.env, NEXT_TELEMETRY_DISABLED: '1', NEXT_IGNORE_INCORRECT_LOCKFILE: '1' };

  test.each(['turbopack', 'webpack'])(
    'built by %s has threads in a page, its Worker and a route handler',
    async (bundler) => {
      const build = ['node_modules/next/dist/bin/next', 'build', `--${bundler}`];
      const { stdout, stderr } = await project.run(process.execPath, build, { env, timeout: 240_000 });
      expect(stdout + stderr).not.toMatch(/warning|halftensor\//i);

      // Away from the project, the server has only what the build knew to bring.
      const folder = join(deployment.folder, bundler);
      renameSync(join(project.folder, '.next/standalone'), folder);
      renameSync(join(project.folder, '.next/static'), join(folder, '.next/static'));
      const settings = { NEXT_TELEMETRY_DISABLED: '1', HOSTNAME: '127.0.0.1', PORT: await freePort() };
      await deployment.whileServing([join(folder, 'server.js')], settings, async (url) => {
        expect(await (await fetch(new URL('api', url))).json()).toEqual(expected);
        expect(await visit(url)).toEqual({ outcome: [expected, expected], errors: [] });
      });
    },
    300_000,
  );
});
