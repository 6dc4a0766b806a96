import { readFileSync } from 'node:fs';
import { describeInEachEngine, serve } from '../../support/browser.js';

async function compute(threads) {
  const ht = await import('/dist/web.js');
  const { digestResults, growWhileWorking } = await import('/tests/support/threaded-work.js');
  await ht.init({ threads });
  return { threads: ht.features().threads, digests: await digestResults(ht), ...growWhileWorking(ht) };
}

function computeInWorker() {
  return new Promise((resolve) => {
    new Worker('/worker.js', { type: 'module' }).onmessage = (event) => resolve(event.data);
  });
}

async function sumOnThreads(entry = '/dist/web.js') {
  const ht = await import(entry);
  await ht.init({ threads: 3 });
  return {
    threads: ht.features().threads,
    sum: ht
      .ones([1 << 22])
      .sum()
      .item(),
  };
}

/** Serves the glue to the page as it is, and runs `statement` first when it starts as a worker. */
const glueAfter = (statement) => ({
  '/dist/glue.js': `if (!globalThis.document) { ${statement} }\n${readFileSync('dist/glue.js', 'utf8')}`,
});

describeInEachEngine('threads', (engine, inPage) => {
  // WebKitGTK calls the page isolated, but does not let it send the memory to a worker.
  const threads = engine === 'WebKitGTK' ? 1 : 3;
  let alone;

  test('a page without COOP and COEP has one thread', async () => {
    alone = await inPage(compute, { input: 3 });
    expect(alone).toMatchObject({ threads: 1, right: 12 });
    expect(alone.growths).toBeGreaterThan(9);
  });

  test('an isolated page gets the same bits from the pool', async () => {
    const pooled = await inPage(compute, { input: 3, isolated: true });
    expect(pooled).toMatchObject({ threads, digests: alone.digests, right: 12 });
  });

  test('so does a Worker of that page', async () => {
    const routes = { '/worker.js': `postMessage(await (${compute})(3));` };
    const pooled = await inPage(computeInWorker, { isolated: true, routes });
    expect(pooled).toMatchObject({ threads, digests: alone.digests, right: 12 });
  });

  test('workers that join a default init() after the heap has grown get those bits too', async () => {
    const computeLate = async (threads) => {
      const ht = await import('/dist/web.js');
      const { digestResults, growWhileWorkersJoin } = await import('/tests/support/threaded-work.js');
      return { isPooled: (await growWhileWorkersJoin(ht, threads)) > 1, digests: await digestResults(ht) };
    };
    const late = await inPage(computeLate, { input: Math.min(threads, 2), isolated: true });
    expect(late).toEqual({ isPooled: threads > 1, digests: alone.digests });
  });

  test('the library leaves alone a worker of another Emscripten program, and can start in one', async () => {
    const inTheirWorker = () =>
      new Promise((resolve) => {
        new Worker('/theirs.js', { type: 'module', name: 'em-pthread' }).onmessage = ({ data }) =>
          resolve(data);
      });
    const routes = {
      '/theirs.js': `
        const handler = (self.onmessage = () => {});
        const result = await (${sumOnThreads})();
        postMessage({ ...result, hasItsHandler: self.onmessage === handler });`,
    };
    const result = await inPage(inTheirWorker, { isolated: true, routes });
    expect(result).toEqual({ threads, sum: 1 << 22, hasItsHandler: true });
  });

  test('a copy on another origin has threads', async () => {
    const cdn = await serve({ headers: { 'Access-Control-Allow-Origin': '*' } });
    const result = await inPage(sumOnThreads, { isolated: true, input: `${cdn.url}dist/web.js` }).finally(
      cdn.close,
    );
    expect(result).toEqual({ threads, sum: 1 << 22 });
  });

  test.each([
    ['', 1],
    ['; worker-src blob:', threads],
  ])("the inlined entry works under script-src 'self' 'wasm-unsafe-eval'%s", async (more, threads) => {
    const headers = { 'Content-Security-Policy': `script-src 'self' 'wasm-unsafe-eval'${more}` };
    const result = await inPage(sumOnThreads, { isolated: true, headers, input: '/dist/inline.js' });
    expect(result).toEqual({ threads, sum: 1 << 22 });
  });

  test.each([
    ['are forbidden', { headers: { 'Content-Security-Policy': "worker-src 'none'" } }],
    ['throw', { routes: glueAfter('throw new Error("broken");') }],
    ['never answer', { routes: glueAfter('self.postMessage = () => {};') }],
  ])('workers that %s leave one working thread', async (_, options) => {
    const result = await inPage(sumOnThreads, { isolated: true, ...options });
    expect(result).toEqual({ threads: 1, sum: 1 << 22 });
  });
});
