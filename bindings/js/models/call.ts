// Long work in small steps, between which a page stays alive and a signal is heard.
import { checkOptions } from '../core/checks.js';
import { scope, type Tensor, type TransferOptions } from '../index.js';
import { MAX_BUSY_MS, nextTurn, Task } from '../io/task.js';

/** Work that yields wherever it may be paused or given up. */
export type Steps<T> = Generator<void, T, void>;

/** Shared by all calls, since many short ones in a row would also keep events waiting. */
let lastTurn = 0;

/** One asynchronous call of a model. */
export class Call {
  readonly #task: Task;

  /** It takes the options `keys` beside `signal` and `onProgress`. */
  constructor(op: string, options: TransferOptions | undefined, keys: readonly string[]) {
    this.#task = new Task(op, checkOptions(op, options, [...keys, 'signal', 'onProgress']));
  }

  report(done: number, total: number): void {
    this.#task.expect(total, done);
  }

  async run<T>(steps: Steps<T>): Promise<T> {
    try {
      // So that no scope of the caller's is open.
      await undefined;
      for (;;) {
        if (performance.now() - lastTurn > MAX_BUSY_MS) {
          await nextTurn();
          lastTurn = performance.now();
        }
        this.#task.throwIfAborted();
        const { done, value } = steps.next();
        if (done) return value;
      }
    } finally {
      steps.return(undefined as T);
    }
  }
}

export function runAtOnce<T>(steps: Steps<T>): T {
  for (;;) {
    const { done, value } = steps.next();
    if (done) return value;
  }
}

/** Passes `first`'s result through the layers, a step for each. Only the latest result is kept. */
export function* throughLayers<Layer>(
  first: () => Tensor,
  layers: readonly Layer[],
  apply: (x: Tensor, layer: Layer, index: number) => Tensor,
): Steps<Tensor> {
  let x = scope(first);
  for (const [index, layer] of layers.entries()) {
    using input = x;
    yield;
    x = scope(() => apply(input, layer, index));
  }
  return x;
}
