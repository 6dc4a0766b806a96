// The worker's entry: what the page may ask of it.
import { expose } from 'comlink';
import * as ht from 'halftensor';
import { generate, useChat } from './generate.js';
import { convert, examine, list } from './inspect.js';
import { Job } from './job.js';
import { encode } from './precision.js';
import { race } from './race.js';
import { sampleFile } from './sample.js';
import { embedText, searchText, useEmbedder } from './text-search.js';
import { makeVectors, searchVectors } from './vector-search.js';

/** For work that is over at once. */
function call<Args extends unknown[], Result>(work: (...args: Args) => Result) {
  return async (...args: Args): Promise<Awaited<Result>> => {
    await ht.init();
    return await work(...args);
  };
}

/** For work that reports progress to a port, and stops at a message from it. */
function job<Args extends unknown[], Result>(work: (job: Job, ...args: Args) => Promise<Result>) {
  return call((port: MessagePort, ...args: Args) => work(new Job(port), ...args).finally(() => port.close()));
}

const engine = {
  state: call(() => ({ memory: ht.memory(), features: ht.features() })),
  sampleFile: call(sampleFile),
  list: job(list),
  examine: job(examine),
  convert: job(convert),
  useEmbedder: job(useEmbedder),
  embedText: job(embedText),
  searchText: call(searchText),
  makeVectors: job(makeVectors),
  searchVectors: call(searchVectors),
  useChat: job(useChat),
  generate: job(generate),
  encode: call(encode),
  race: job(race),
};

export type Engine = typeof engine;

expose(engine);
