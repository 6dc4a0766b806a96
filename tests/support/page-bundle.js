import { build } from 'esbuild';
import { repository } from './server.js';

/** The library stays the file that ships, and fixtures.js keeps the address that its paths start from. */
const servedAsTheyAre = {
  name: 'served-as-they-are',
  setup({ onResolve }) {
    onResolve({ filter: /^halftensor$/ }, () => ({ path: '/dist/web.js', external: true }));
    onResolve({ filter: /^halftensor\/(models|vectors)$/ }, ({ path }) => ({
      path: `${path.replace('halftensor', '/dist')}/web.js`,
      external: true,
    }));
    onResolve({ filter: /support\/fixtures\.js$/ }, () => ({
      path: '/tests/support/fixtures.js',
      external: true,
    }));
  },
};

/** A module's source with its imports resolved, for a page that is served from the repository. */
export async function bundleForPage(source) {
  const { outputFiles } = await build({
    stdin: { contents: source, resolveDir: repository },
    plugins: [servedAsTheyAre],
    bundle: true,
    // Libraries name these for calls that a page never makes.
    external: ['node:*'],
    format: 'esm',
    write: false,
    logLevel: 'silent',
  });
  return outputFiles[0].text;
}
