// Preloaded in a worker, it makes certain what V8 does by rare chance: the memory's buffer is too short for the
// thread's own block, and stays so until the worker grows the memory.
const { parentPort } = require('node:worker_threads');

const { prototype } = WebAssembly.Memory;
const real = Object.getOwnPropertyDescriptors(prototype);
const tooShort = new SharedArrayBuffer(0);
Object.defineProperty(prototype, 'buffer', { get: () => tooShort });
prototype.grow = function (pages) {
  Object.defineProperties(prototype, real);
  return this.grow(pages);
};

// A new thread waits for mail at an address in its block.
const { waitAsync } = Atomics;
Atomics.waitAsync = (...args) => {
  const waiting = waitAsync(...args);
  parentPort.postMessage('started');
  return waiting;
};
