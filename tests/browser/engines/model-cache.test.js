// Downloads in the browser's storage, in each engine. The hub is on another origin, and its weights on a third.
import { reference } from '../../node/models/support.js';
import { describeInEachEngine } from '../../support/browser.js';
import { filesOf, padded, serveHub } from '../../support/hub.js';

const MIB = 2 ** 20;
const bert = filesOf('tiny-bert');
const weights = padded(bert['model.safetensors'], 6 * MIB);
const [sample] = reference('tiny-bert');

/** Runs in the page or the Worker. `load` gives whether the model's vector is that of sentence-transformers. */
const tools = (hub) => `
  import { clearModelCache, loadEmbedder } from '/dist/models/web.js';
  export { clearModelCache };
  const expected = new Float32Array(Uint8Array.from(atob('${sample.vector}'), (c) => c.charCodeAt(0)).buffer);
  export const offline = { fetch: () => Promise.reject(new TypeError('offline')) };
  export async function load(options) {
    const toHub = (url, init) => fetch(url.replace('https://huggingface.co', '${hub.url}'), init);
    const model = await loadEmbedder('org/bert', { weights: 'float32', fetch: toHub, ...options });
    const vector = await model.embed(${JSON.stringify(sample.text)});
    return vector.toArray().every((value, index) => Math.abs(value - expected[index]) < 1e-5);
  }`;

describeInEachEngine('a model from the hub', (_engine, inPage) => {
  let hub;
  beforeEach(async () => {
    hub = await serveHub();
    hub.publish('org/bert', { ...bert, 'model.safetensors': weights });
  });
  afterEach(() => hub.close());

  const run = (work, routes, input) =>
    inPage(work, { input, routes: { '/tools.js': tools(hub), ...routes } });

  test('is downloaded once, and then loads offline in a Worker', async () => {
    const worker = `import { load, offline } from '/tools.js'; load(offline).catch(String).then(postMessage);`;
    const outcome = await run(
      async () => {
        const { load } = await import('/tools.js');
        const loads = await Promise.all([load({ token: 'hf_a' }), load({ token: 'hf_a' })]);
        const worker = new Worker('/worker.js', { type: 'module' });
        return [...loads, await new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)))];
      },
      { '/worker.js': worker },
    );
    expect([outcome, hub.cdn.sentBytes]).toEqual([[true, true, true], weights.length]);
    const tokens = ({ requests }) => [...new Set(requests.map(({ authorization }) => authorization))];
    expect([tokens(hub), tokens(hub.cdn)]).toEqual([['Bearer hf_a'], [undefined]]);
  });

  test('goes on in a new document from what a cancelled load left', async () => {
    hub.cdn.stallAt = 5 * MIB;
    const frame = `<script type="module">
      import { load } from '/tools.js';
      const controller = new AbortController();
      const onProgress = ({ loaded }) => loaded > ${4.5 * MIB} && controller.abort('enough');
      load({ signal: controller.signal, onProgress }).catch(String).then((end) => parent.postMessage(end));
    </script>`;
    const release = (_, response) => {
      Object.assign(hub.cdn, { stallAt: Infinity, sentBytes: 0 });
      response.end();
    };
    const outcome = await run(
      async () => {
        document.body.innerHTML = '<iframe src="/frame"></iframe>';
        const end = await new Promise((resolve) => (window.onmessage = ({ data }) => resolve(data)));
        document.body.innerHTML = '';
        await fetch('/release');
        return [end, await (await import('/tools.js')).load()];
      },
      { '/frame': frame, '/release': release },
    );
    expect(outcome).toEqual(['enough', true]);
    expect(hub.cdn.sentBytes).toBeLessThan(2 * MIB);
  });

  test("is mended when damaged, and cleared without the page's own caches", async () => {
    const outcome = await run(async () => {
      const { clearModelCache, load, offline } = await import('/tools.js');
      await load();
      const cache = await caches.open((await caches.keys())[0]);
      for (const key of await cache.keys()) await cache.put(key, new Response('damaged'));
      const loads = [await load(), await load(offline)];
      await caches.open('mine');
      await clearModelCache('org/other');
      const before = (await caches.keys()).length;
      await clearModelCache();
      return [loads, before, await caches.keys()];
    });
    expect(outcome).toEqual([[true, true], 2, ['mine']]);
  });

  test.each(['missing', 'full'])('loads where storage is %s', async (storage) => {
    const outcome = await run(
      async (storage) => {
        const { put } = Cache.prototype;
        let room = 2 ** 22 + 2 ** 20;
        Cache.prototype.put = async function (key, response) {
          room -= (await response.clone().blob()).size;
          if (room < 0) throw new DOMException('full', 'QuotaExceededError');
          return put.call(this, key, response);
        };
        if (storage === 'missing') Object.defineProperty(window, 'caches', { value: undefined });
        const { clearModelCache, load } = await import('/tools.js');
        const isRight = await load();
        const keys = (await (await window.caches?.open((await caches.keys())[0]))?.keys()) ?? [];
        await clearModelCache();
        return [isRight, keys.filter(({ url }) => url.includes('safetensors')).length];
      },
      {},
      storage,
    );
    expect(outcome).toEqual([true, 0]);
  });
});
