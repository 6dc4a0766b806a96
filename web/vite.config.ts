import { readFileSync } from 'node:fs';
import { defineConfig, type Plugin } from 'vite';

// These give the page threads. It works without them, on one thread.
const headers = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/** Lets each part keep its markup beside its code. */
const includeParts: Plugin = {
  name: 'include-parts',
  transformIndexHtml: {
    order: 'pre',
    handler: (html) =>
      html.replace(/<!-- include (\S+) -->/g, (_, path) =>
        readFileSync(new URL(path, import.meta.url), 'utf8'),
      ),
  },
};

export default defineConfig({
  // Relative addresses let the build be served from any path.
  base: './',
  plugins: [includeParts],
  worker: { format: 'es', rolldownOptions: { output: { entryFileNames: 'assets/worker-[hash].js' } } },
  server: { headers },
  preview: { headers },
});
