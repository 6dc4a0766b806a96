// Globals that test runners leave out of their jsdom environments. The build for Node puts these in their place.
/* eslint-disable @typescript-eslint/no-require-imports -- An import would always run, and a server that is bundled
   as an ES module from that CommonJS build cannot run it. */
const streams = () => require('node:stream/web');
const text = () => require('node:util');

export const {
  ByteLengthQueuingStrategy = streams().ByteLengthQueuingStrategy,
  CompressionStream = streams().CompressionStream,
  DecompressionStream = streams().DecompressionStream,
  ReadableStream = streams().ReadableStream,
  TransformStream = streams().TransformStream,
  TextDecoder = text().TextDecoder,
  TextEncoder = text().TextEncoder,
  MessageChannel = require('node:worker_threads').MessageChannel,
} = globalThis;
