// A GGUF on another origin. Its header states no length, and a page may not be told the file's.
import * as ht from 'halftensor';
import { blobBytes, toHex } from '../../api/files/support.js';
import { ranged, SERVERS, withHeaders, withServer } from '../../node/files/servers.js';
import { describeInEachEngine } from '../../support/browser.js';

const tokens = Array.from({ length: 50_000 }, (_, index) => `token ${index}`.padEnd(22));
const table = ht.scope(() => ht.randn([8000, 512], { seed: 1 }).quantize('q8_0'));
const model = await blobBytes(await ht.toBlob({ table }, { format: 'gguf', properties: { tokens } }));

async function readLastRow(url) {
  const ht = await import('/dist/web.js');
  await ht.init();
  const file = await ht.open(url);
  const row = await file.read('table', { rows: [7999, 8000], quantize: 'keep' });
  await file.close();
  return { token: file.properties.get('tokens').value.at(-1), bytes: [...row.toBytes()] };
}

async function loadTypes(url) {
  const ht = await import('/dist/web.js');
  await ht.init();
  const loaded = await ht.load(url, { quantize: 'keep' });
  return Array.from(loaded.values(), (tensor) => tensor.format ?? tensor.dtype);
}

describeInEachEngine('a GGUF', (_, inPage) => {
  test.each([
    ['shown', { 'Access-Control-Expose-Headers': 'Content-Range' }],
    ['hidden', {}],
  ])('gives its header and one row in four requests, with its size %s', (_, headers) =>
    withServer(
      (request) => withHeaders(ranged(request, model), headers),
      async (url, log) => {
        const { token, bytes } = await inPage(readLastRow, { input: `${url}model.gguf` });
        expect([token, toHex(bytes)]).toEqual([tokens.at(-1), toHex(model.subarray(-544))]);
        expect(log.map(({ bytes }) => bytes)).toEqual([2 ** 16, 2 ** 20 - 2 ** 16, 2 ** 20, 544]);
      },
    ),
  );

  test.each(['honours Range', 'ignores Range'])('loads as a split set from a server that %s', (kind) =>
    withServer(SERVERS[kind], async (url) => {
      const input = `${url}gguf/split/model-00001-of-00003.gguf`;
      expect(await inPage(loadTypes, { input })).toEqual(['float32', 'q4_0', 'float16']);
    }),
  );
});
