import { transfer } from 'comlink';
import type { Engine } from '../worker/index.js';
import type { Progress } from '../worker/job.js';
import { type Answer, ask, unlessAborted } from './engine.js';

type JobName = {
  [Name in keyof Engine]: Parameters<Engine[Name]>[0] extends MessagePort ? Name : never;
}[keyof Engine];

type JobArguments<Name extends JobName> =
  Parameters<Engine[Name]> extends [MessagePort, ...infer Rest] ? Rest : never;

/** The page's side of a long piece of work. Once it is stopped, all that it awaits throws, so it shows nothing more. */
export class Job {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  /** Gets the result so far, from work that streams it. */
  onPartial?: (partial: never) => void;

  /** Offered to the visitor if the job does not succeed. For input that is hard to give twice, such as a recording. */
  retry?: () => void;

  constructor(private readonly show: (progress: Progress) => void = () => {}) {}

  stop(): void {
    this.#controller.abort();
  }

  report(progress: Progress): void {
    if (this.signal.aborted) return;
    this.show(progress);
    if (progress.partial) this.onPartial?.(progress.partial as never);
  }

  wait<T>(promise: Promise<T>): Promise<T> {
    return unlessAborted(promise, this.signal);
  }

  /** Has the worker do a step, which reports its progress here and stops with this job. */
  ask<Name extends JobName>(name: Name, ...args: JobArguments<Name>): Promise<Answer<Name>> {
    this.signal.throwIfAborted();
    const { port1: port, port2 } = new MessageChannel();
    port.onmessage = ({ data }: MessageEvent<Progress>) => this.report(data);
    const cancel = () => port.postMessage('cancel');
    this.signal.addEventListener('abort', cancel);
    const all: unknown[] = [transfer(port2, [port2]), ...args];
    const answer = ask(name, ...(all as Parameters<Engine[Name]>));
    return this.wait(
      answer.finally(() => {
        this.signal.removeEventListener('abort', cancel);
        port.onmessage = null;
        port.close();
      }),
    );
  }
}
