import { TensorError } from 'halftensor';
import type { ModelProgress } from 'halftensor/models';

export interface Progress {
  step: string;
  /** From 0 to 1; absent when the end is not known. */
  fraction?: number;
  /** How much has been read or written. */
  bytes?: number;
  /** The result so far, for a job that streams it. */
  partial?: unknown;
}

const SLICE_MS = 25;
const LOADING_STEPS = { download: 'Downloading the weights', load: 'Loading the weights' };

export const isOutOfMemory = (error: unknown): boolean =>
  error instanceof TensorError && error.code === 'OUT_OF_MEMORY';

/** Lets waiting messages in. A timer would do, but browsers delay each one by 4 ms. */
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resume) => {
    port1.onmessage = () => {
      port1.close();
      resume();
    };
    port2.postMessage(null);
  });
}

/** A long piece of work's line to the page. */
export class Job {
  readonly #port: MessagePort;
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  #sliceEnd = 0;

  constructor(port: MessagePort) {
    this.#port = port;
    port.onmessage = () => this.#controller.abort(new Error('Cancelled.'));
  }

  /** Call between steps. Now and then it reports, serves the page's other requests, and throws if cancelled. */
  async checkpoint(progress: Progress): Promise<void> {
    if (performance.now() >= this.#sliceEnd) await this.announce(progress);
  }

  /** The same at once, before or after a step that takes long. */
  async announce(progress: Progress): Promise<void> {
    this.report(progress);
    await nextTask();
    this.signal.throwIfAborted();
    this.#sliceEnd = performance.now() + SLICE_MS;
  }

  /** The checkpoint of a step, which takes how much of it is done. */
  step(step: string): (fraction: number) => Promise<void> {
    return (fraction) => this.checkpoint({ step, fraction });
  }

  /** Reports at once, for work that lets messages in by itself. */
  report(progress: Progress): void {
    this.#port.postMessage(progress);
  }

  /** The options that tie the loading of a model to this job. */
  loadingModel() {
    return {
      signal: this.signal,
      onProgress: (progress: ModelProgress) =>
        this.streaming(LOADING_STEPS[progress.stage]).onProgress(progress),
    };
  }

  /** The options that tie an asynchronous read or write to this job. */
  streaming(step: string) {
    return {
      signal: this.signal,
      onProgress: ({ loaded, total }: { loaded: number; total: number | null }) =>
        this.report({ step, fraction: total ? loaded / total : undefined, bytes: loaded }),
    };
  }
}
