const fixtures = new URL('../fixtures/', import.meta.url);

/**
 * The bytes of a file under tests/fixtures/, in Node or in a browser.
 * @param {string} path
 * @returns {Promise<Uint8Array>}
 */
export async function readFixture(path) {
  const url = new URL(path, fixtures);
  if (url.protocol === 'file:') {
    const { readFile } = await import('node:fs/promises');
    return new Uint8Array(await readFile(url));
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`fixture ${path}: HTTP ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}
