import { minify } from 'terser';

/**
 * Takes a further 3% off a module that esbuild has minified. It is for what every page downloads.
 * @param {string} code
 */
export async function squeezed(code) {
  return /** @type {string} */ (
    (await minify(code, { module: true, ecma: 2020, compress: { passes: 2 } })).code
  );
}
