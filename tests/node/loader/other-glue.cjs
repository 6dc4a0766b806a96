// Tells whether the glue of any other Emscripten program would take over the worker that this is preloaded in.
const { parentPort, workerData } = require('node:worker_threads');

parentPort.postMessage({ isMine: workerData === 'em-pthread' });
