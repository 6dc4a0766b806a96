import { transfer } from 'comlink';
import type { Progress } from '../worker/job.js';
import { byId, element } from './dom.js';
import { formatBytes, messageOf } from './format.js';

/** Runs one job at a time in the worker, and shows its progress, a way to cancel it, and how it ended. */
export class Status {
  readonly #root: HTMLElement;
  readonly #message = element('p', '');
  readonly #step = element('span', '');
  readonly #bar = element('progress', '');
  readonly #cancel = element('button', 'small', 'Cancel');
  #running?: { port: MessagePort; isCancelled: boolean; ended: Promise<void> };

  constructor(id: string) {
    this.#root = byId(id);
    this.#message.role = 'status';
    this.#bar.ariaLabel = 'Progress';
    this.#cancel.addEventListener('click', () => this.cancel());
    this.#root.append(element('div', 'running', this.#step, this.#bar, this.#cancel), this.#message);
    this.say('');
  }

  say(text: string, state: 'idle' | 'running' | 'failed' | 'warned' = 'idle'): void {
    // The Cancel button is about to be hidden, and a keyboard must not lose its place.
    if (document.activeElement === this.#cancel) {
      this.#root.tabIndex = -1;
      this.#root.focus();
    }
    this.#root.dataset.state = state;
    this.#message.textContent = text;
  }

  cancel(): void {
    if (!this.#running) return;
    this.#running.isCancelled = true;
    this.#running.port.postMessage('cancel');
  }

  /**
   * Cancels the job before, if there is one, and starts another.
   * `start` hands its port to a job of the worker, then shows the result.
   */
  run(start: (port: MessagePort) => Promise<void>, onProgress?: (progress: Progress) => void): void {
    this.cancel();
    const before = this.#running?.ended;
    const { port1: port, port2 } = new MessageChannel();
    port.onmessage = ({ data }: MessageEvent<Progress>) => {
      this.#show(data);
      onProgress?.(data);
    };
    const work = async () => {
      await before;
      this.say('', 'running');
      this.#show({ step: 'Starting' });
      try {
        if (job.isCancelled) return this.say('Cancelled.');
        await start(transfer(port2, [port2]));
        if (this.#root.dataset.state === 'running') this.say('');
      } catch (error) {
        if (job.isCancelled) this.say('Cancelled.');
        else this.say(messageOf(error), 'failed');
      } finally {
        port.onmessage = null;
        port.close();
        if (this.#running === job) this.#running = undefined;
      }
    };
    const job = { port, isCancelled: false, ended: work() };
    this.#running = job;
  }

  #show({ step, fraction, bytes }: Progress): void {
    this.#step.textContent = bytes ? `${step}, ${formatBytes(bytes)}` : step;
    if (fraction === undefined) this.#bar.removeAttribute('value');
    else this.#bar.value = fraction;
  }
}
