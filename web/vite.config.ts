import { defineConfig } from 'vite';

// These give the page threads. It works without them, on one thread.
const headers = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

export default defineConfig({
  // Relative addresses let the build be served from any path.
  base: './',
  worker: { format: 'es' },
  server: { headers },
  preview: { headers },
});
