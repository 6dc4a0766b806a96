// The worker's entry: what the page may ask of it.
import { expose } from 'comlink';
import * as ht from 'halftensor';
import { clearModelCache } from 'halftensor/models';
import { explained } from '../shared/errors.js';
import { answer, loadChat } from './chat.js';
import { convert } from './inspect/convert.js';
import { examine, list } from './inspect/file.js';
import { sampleFile } from './inspect/sample.js';
import { isOutOfMemory, Job } from './job.js';
import { classify, loadPicture, loadSpeech, transcribe } from './media.js';
import { decode, encode } from './precision.js';
import { race } from './race/race.js';
import { listStored, storedModels } from './storage.js';
import { removeIndex } from './text-index.js';
import { embedTexts, loadTextModel, searchTexts } from './text-search.js';
import { compareStorages, dropVectors, neighboursOf } from './vector-search.js';

const NO_MEMORY = 'The page has run out of memory. Reload it to free the models, or try something smaller.';

/** For work that is over at once. */
function call<Args extends unknown[], Result>(work: (...args: Args) => Result) {
  return async (...args: Args): Promise<Awaited<Result>> => {
    await ht.init().catch((error: unknown) => {
      throw explained('This page could not start its library. Reload it, or try a newer browser.', error);
    });
    try {
      return await work(...args);
    } catch (error) {
      throw isOutOfMemory(error) ? explained(NO_MEMORY, error) : error;
    }
  };
}

/**
 * For work that reports progress to a port, and stops at a message from it. The jobs of one queue share what they
 * hold, so each starts when the one before has ended.
 */
function queue() {
  let last: Promise<unknown> = Promise.resolve();
  return <Args extends unknown[], Result>(work: (job: Job, ...args: Args) => Result) =>
    call((port: MessagePort, ...args: Args) => {
      const job = new Job(port);
      const result = last.then(() => (job.signal.throwIfAborted(), work(job, ...args)));
      last = result.catch(() => {}).then(() => port.close());
      return result;
    });
}

const [texts, vectors, chat, speech, picture] = Array.from({ length: 5 }, queue);

const engine = {
  state: call(() => ({ memory: ht.memory(), features: ht.features() })),
  sampleFile: call(sampleFile),
  list: queue()(list),
  examine: queue()(examine),
  convert: queue()(convert),
  loadTextModel: texts(loadTextModel),
  embedTexts: texts(embedTexts),
  searchTexts: call(searchTexts),
  compareStorages: vectors(compareStorages),
  dropVectors: vectors(dropVectors),
  neighboursOf: call(neighboursOf),
  loadChat: chat(loadChat),
  answer: chat(answer),
  loadSpeech: speech(loadSpeech),
  transcribe: speech(transcribe),
  loadPicture: picture(loadPicture),
  classify: picture(classify),
  encode: call(encode),
  decode: call(decode),
  race: queue()(race),
  storedModels: call(storedModels),
  listStored: call(listStored),
  clearModelCache: call(clearModelCache),
  removeIndex: texts(removeIndex),
};

export type Engine = typeof engine;

expose(engine);
