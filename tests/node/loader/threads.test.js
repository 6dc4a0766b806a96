import { currentNode, oldestNode } from '../../../scripts/lib/toolchain.js';
import { inNode } from '../../support/child.js';

test('results have the same bits for any number of threads', async () => {
  const work = async (ht, threads) => {
    await ht.init({ threads });
    const { digestResults } = await import('./tests/support/threaded-work.js');
    return { threads: ht.features().threads, digests: await digestResults(ht) };
  };
  const { digests } = await inNode(work, { input: 1 });
  for (const threads of [2, 3, 8])
    expect(await inNode(work, { input: threads })).toEqual({ threads, digests });
});

test('operations that each grow the heap are right on Node 20', async () => {
  const work = async (ht) => {
    await ht.init({ threads: 3 });
    const { growWhileWorking } = await import('./tests/support/threaded-work.js');
    return growWhileWorking(ht);
  };
  expect(await inNode(work, { node: oldestNode() })).toEqual({ growths: 12, right: 12 });
});

test('a worker starts though it missed a growth of the heap while it loaded', async () => {
  const work = async (ht) => {
    process.env.NODE_OPTIONS += ' --require=./tests/node/loader/missed-growth.cjs';
    const started = new Promise((resolve) =>
      process.once('worker', (worker) => worker.on('message', (said) => said === 'started' && resolve())),
    );
    const keepAlive = setInterval(() => {}, 1000);
    await Promise.all([ht.init({ threads: 2 }), started]);
    clearInterval(keepAlive);
    return [
      ht.features().threads,
      ht
        .ones([1 << 22])
        .sum()
        .item(),
    ];
  };
  expect(await inNode(work)).toEqual([2, 1 << 22]);
});

test('a worker takes a share of the work, then uses no CPU while idle', async () => {
  const work = async (ht) => {
    const { setTimeout: sleep } = await import('node:timers/promises');
    const created = new Promise((resolve) => process.once('worker', resolve));
    await ht.init({ threads: 2 });
    const worker = await created;
    // The answer to cpuUsage() does not by itself keep Node running.
    worker.ref();
    const millisecondsUsed = async () => {
      const { user, system } = await worker.cpuUsage();
      return (user + system) / 1000;
    };
    const a = ht.ones([512, 512]);
    const atStart = await millisecondsUsed();
    let busy = 0;
    for (let round = 0; round < 2000 && busy <= 200; round++) {
      a.matmul(a).dispose();
      busy = (await millisecondsUsed()) - atStart;
    }
    const afterWork = await millisecondsUsed();
    await sleep(1000);
    const idle = (await millisecondsUsed()) - afterWork;
    worker.unref();
    return { busy, idle };
  };
  // These are the worker's own milliseconds on a core, which other processes do not add to.
  const { busy, idle } = await inNode(work, { node: currentNode() });
  expect(busy).toBeGreaterThan(200);
  expect(idle).toBeLessThan(20);
});

test('by default init does not wait, and a worker joins for each further core', async () => {
  const { atFirst, later, cores } = await inNode(async (ht) => {
    const { setTimeout: sleep } = await import('node:timers/promises');
    const cores = Math.min((await import('node:os')).availableParallelism(), 8);
    await ht.init();
    const atFirst = ht.features().threads;
    for (let turn = 0; turn < 400 && ht.features().threads < cores; turn++) await sleep(50);
    return { atFirst, later: ht.features().threads, cores };
  });
  expect({ atFirst, later }).toEqual({ atFirst: 1, later: cores });
});

test.each([
  ['still loading', undefined],
  ['asleep', 4],
])('workers that are %s do not keep Node alive', async (_, threads) => {
  const work = async (ht, threads) => {
    await ht.init({ threads });
    return process.getActiveResourcesInfo().filter((name) => ['MessagePort', 'Timeout'].includes(name));
  };
  expect(await inNode(work, { input: threads })).toEqual([]);
});

test.each([
  ["the program's own worker", undefined],
  ['a worker of another Emscripten program', 'em-pthread'],
])('threads work inside %s', async (_, workerData) => {
  const work = async (_, workerData) => {
    const { Worker } = await import('node:worker_threads');
    // Resolved here, since a worker made from text does not preload the hook that picks the sanitized build.
    const source = `
      import(${JSON.stringify(import.meta.resolve('halftensor'))}).then(async (ht) => {
        await ht.init({ threads: 2 });
        const sum = ht.ones([1 << 22]).sum().item();
        require('node:worker_threads').parentPort.postMessage({ threads: ht.features().threads, sum });
      });`;
    return new Promise((resolve) =>
      new Worker(source, { eval: true, execArgv: [], workerData }).once('message', resolve),
    );
  };
  expect(await inNode(work, { input: workerData })).toEqual({ threads: 2, sum: 1 << 22 });
});

test('another Emscripten program that is preloaded does not take our workers for its own', async () => {
  const work = async (ht) => {
    process.env.NODE_OPTIONS += ' --require=./tests/node/loader/other-glue.cjs';
    const heard = new Promise((resolve) =>
      process.once('worker', (worker) => worker.once('message', resolve)),
    );
    await ht.init({ threads: 2 });
    return [await heard, ht.features().threads];
  };
  expect(await inNode(work)).toEqual([{ isMine: false }, 2]);
});

test('where Node forbids workers there is one thread and no error', async () => {
  const work = async (ht) => {
    await ht.init({ threads: 4 });
    return [ht.features().threads, ht.ones([1000]).sum().item()];
  };
  const flags = ['--permission', '--allow-fs-read=*', '--no-warnings'];
  expect(await inNode(work, { node: currentNode(), flags })).toEqual([1, 1000]);
});

test('init defines and changes no global', async () => {
  const changed = await inNode(async (ht) => {
    globalThis.Worker = class {};
    const before = Object.getOwnPropertyDescriptors(globalThis);
    await ht.init({ threads: 2 });
    const after = Object.getOwnPropertyDescriptors(globalThis);
    // Node's lazy globals turn from getters into values when they are first read.
    const isSame = (name) =>
      before[name] && (before[name].get || Object.is(before[name].value, after[name].value));
    return Object.keys(after).filter((name) => !isSame(name));
  });
  expect(changed).toEqual([]);
});
