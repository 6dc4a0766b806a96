// The page's side of the worker, which holds the heap and does all the computing.
import { wrap } from 'comlink';
import { explained } from '../shared/errors.js';
import type { Engine } from '../worker/index.js';

export type Answer<Name extends keyof Engine> = Awaited<ReturnType<Engine[Name]>>;

const worker = new Worker(new URL('../worker/index.ts', import.meta.url), { type: 'module' });
const engine = wrap<Record<keyof Engine, (...args: unknown[]) => unknown>>(worker);

// A worker that has failed answers nothing, so no request may wait for it.
const life = new AbortController();
worker.addEventListener('error', ({ message }) => {
  const advice = 'The worker that computes for this page has failed. Check your connection, and reload.';
  life.abort(explained(advice, message || 'Its script did not load.'));
});

/** Settles as `promise` does, or rejects as soon as `signal` is aborted. */
export function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

export function ask<Name extends keyof Engine>(name: Name, ...args: Parameters<Engine[Name]>) {
  const method: (...args: unknown[]) => Promise<unknown> = engine[name];
  return unlessAborted(method(...args), life.signal) as Promise<Answer<Name>>;
}
