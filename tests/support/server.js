import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import sirv from 'sirv';

export const repository = fileURLToPath(new URL('../../', import.meta.url));

export const ISOLATION = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/**
 * Serves a folder on a free loopback port, with Range support.
 * @param {object} [options]
 * @param {string} [options.root] The folder; the repository by default.
 * @param {boolean} [options.isolated] Sends COOP and COEP, which threads need.
 * @param {Record<string, string>} [options.headers] Sent with every reply.
 * @param {Record<string, string | Uint8Array | import('node:http').RequestListener>} [options.routes]
 *   Bodies or handlers by path, which come before the folder's files.
 * @returns {Promise<{ url: string, close: () => Promise<void> }>} `url` ends with a slash.
 */
export async function serve({ root = repository, isolated = false, headers = {}, routes = {} } = {}) {
  const files = sirv(root, { dev: true });
  const server = createServer((request, response) => {
    response.setHeaders(new Map(Object.entries({ ...(isolated && ISOLATION), ...headers })));
    const { pathname } = new URL(request.url, 'http://localhost');
    const route = routes[pathname];
    if (typeof route === 'function') return route(request, response);
    if (route !== undefined) {
      const type = pathname.endsWith('.js') ? 'text/javascript' : 'text/html';
      return response.setHeader('Content-Type', `${type}; charset=utf-8`).end(route);
    }
    // Browsers ask for an icon by themselves, and log an error if there is none.
    files(request, response, () => response.writeHead(pathname === '/favicon.ico' ? 204 : 404).end());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
    },
  };
}
