// The page's side of the worker, which holds the heap and does all the computing.
import { wrap } from 'comlink';
import type { Engine } from '../worker/index.js';

export const worker = new Worker(new URL('../worker/index.ts', import.meta.url), { type: 'module' });
export const engine = wrap<Engine>(worker);
