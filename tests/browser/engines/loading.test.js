import { readFileSync } from 'node:fs';
import { describeInEachEngine } from '../../support/browser.js';

const binary = readFileSync('dist/halftensor.wasm');

const inPlaceOfBinaries = (route) => ({
  routes: { '/dist/halftensor.wasm': route, '/dist/halftensor-relaxed.wasm': route },
});

async function initError(withoutSimd) {
  if (withoutSimd) WebAssembly.validate = (bytes) => !bytes.includes(0xfd);
  const ht = await import('/dist/web.js');
  return ht.init().catch(({ code, message }) => `${code} ${message}`);
}

describeInEachEngine('a failed init says what to do', (_engine, inPage) => {
  const otherVersion = Buffer.from(binary);
  otherVersion.write('9', binary.lastIndexOf('halftensor') + 'halftensor'.length);

  test.each([
    [
      'a missing binary',
      inPlaceOfBinaries((_, response) => response.writeHead(404).end()),
      /^INIT .*cannot read http.*\.wasm \(HTTP 404\).*halftensor\/inline/,
    ],
    ['HTML in its place', inPlaceOfBinaries('<!doctype html>'), /^INIT .*an HTML page.*init\(\{ wasm \}\)/],
    ['a binary of another version', inPlaceOfBinaries(otherVersion), /^INIT .*from halftensor 9\..*cached/],
    ['a runtime without SIMD', { input: true }, /^INIT .*no WebAssembly SIMD\. Use /],
    [
      'a CSP that forbids WebAssembly',
      { headers: { 'Content-Security-Policy': "script-src 'self'" } },
      /^INIT .*Add 'wasm-unsafe-eval'/s,
    ],
  ])('%s', async (_, options, message) => {
    expect(await inPage(initError, options)).toMatch(message);
  });
});
