import { checkFunction, refuse } from '../core/checks.js';
import { TensorError } from '../core/errors.js';
import type { TransferOptions } from './types.js';
import type { Watchdog } from './watchdog.js';

export const MAX_BUSY_MS = 30;

/** Lets timers and input events run. A message is not throttled in a hidden tab, as a timer is. */
export function nextTurn(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.addEventListener('message', () => {
      port1.close();
      resolve();
    });
    port1.start();
    port2.postMessage(null);
  });
}

/** One asynchronous call: its name for messages, its cancellation and its progress. */
export class Task {
  /** The call will read the file front to back, so one long request beats many exact ones. */
  readsAll = false;
  /** What may give up on the call's waits for the network. */
  watchdog: Watchdog | undefined;
  #loaded = 0;
  #total: number | null = null;
  #onProgress: TransferOptions['onProgress'];
  #lastTurn = Date.now();
  readonly #signal: AbortSignal | undefined;

  constructor(
    readonly op: string,
    { signal, onProgress }: TransferOptions = {},
  ) {
    if (signal !== undefined && typeof signal?.throwIfAborted !== 'function') {
      refuse(op, 'signal', 'an AbortSignal', signal);
    }
    if (onProgress !== undefined) checkFunction(op, 'onProgress', onProgress);
    this.#signal = signal;
    this.#onProgress = onProgress;
  }

  /** A part of this call that shares its signal, reports no progress and reads only what it asks for. */
  subtask(): Task {
    return new Task(this.op, { signal: this.#signal });
  }

  error(code: TensorError['code'], text: string, cause?: unknown): TensorError {
    return new TensorError(code, `${this.op}: ${text}`, cause === undefined ? undefined : { cause });
  }

  throwIfAborted(): void {
    this.#signal?.throwIfAborted();
  }

  /** Waits for `promise`, unless the call is cancelled first. */
  async race<T>(promise: Promise<T>): Promise<T> {
    const signal = this.#signal;
    if (!signal) return promise;
    await new Promise<void>((resolve) => {
      const settle = (): void => {
        signal.removeEventListener('abort', settle);
        resolve();
      };
      signal.addEventListener('abort', settle);
      promise.then(settle, settle);
      if (signal.aborted) settle();
    });
    signal.throwIfAborted();
    return promise;
  }

  /** The same for what depends on a server, which may never answer. */
  receive<T>(promise: Promise<T>): Promise<T> {
    return this.watchdog?.watch(this.race(promise)) ?? this.race(promise);
  }

  /** Sets how many bytes the call will move, and reports those that it already has. */
  expect(total: number | null, loaded = 0): void {
    this.#total = total;
    this.#loaded = loaded;
    this.#report();
  }

  /** Counts `bytes` more, and is where a call notices that it was cancelled. */
  async advance(bytes: number): Promise<void> {
    this.#loaded += bytes;
    if (bytes > 0) this.#report();
    // Bytes in memory never wait, so nothing else could repaint a bar or press Cancel.
    if ((this.#signal || this.#onProgress) && Date.now() - this.#lastTurn > MAX_BUSY_MS) {
      await nextTurn();
      this.#lastTurn = Date.now();
    }
    this.throwIfAborted();
  }

  /** Counts each chunk once it has been used. */
  async *counting(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      yield chunk;
      await this.advance(chunk.length);
    }
  }

  /** Reports what has been counted as the whole, and nothing afterwards. */
  endProgress(): void {
    if (this.#total !== this.#loaded) this.expect(this.#loaded, this.#loaded);
    this.#onProgress = undefined;
  }

  #report(): void {
    const onProgress = this.#onProgress;
    onProgress?.({ loaded: this.#loaded, total: this.#total });
    this.throwIfAborted();
  }
}
