import { wordsOf } from '../shared/errors.js';
import { formatBytes } from '../shared/format.js';
import type { Progress } from '../worker/job.js';
import { button, byId, element } from './dom.js';
import { Job } from './job.js';
import { reveal } from './navigation.js';

interface Outcome {
  text?: string;
  isWarning?: boolean;
  /** What to bring into view. If not all fit, the last wins. */
  results?: HTMLElement[];
}

type Work = (job: Job) => Promise<Outcome | void>;

/** Runs one job at a time, and shows its progress, a way to cancel it, and how it ended. */
export class Status {
  readonly root: HTMLElement;
  readonly #message = element('p', '');
  readonly #details = element('details', '');
  readonly #step = element('span', '');
  readonly #bar = element('progress', '');
  readonly #cancel = button('Cancel', () => this.cancel(), 'small');
  readonly #retry = button('Try again', () => this.#job?.retry?.(), 'small retry');
  #job?: Job;
  #preparation?: { job: Job; succeeded: Promise<boolean> };
  #ended: Promise<unknown> = Promise.resolve();

  constructor(id: string) {
    this.root = byId(id);
    this.#message.role = 'status';
    this.#bar.ariaLabel = 'Progress';
    this.root.append(
      element('div', 'running', this.#step, this.#bar, this.#cancel),
      this.#message,
      this.#details,
      this.#retry,
    );
    this.#set('idle');
  }

  /**
   * Stops the job before, and starts another. It first waits for a preparation, and is dropped if that fails.
   * @param isAsked Whether the visitor is waiting for it. Otherwise it never scrolls the page.
   */
  run(work: Work, isAsked = true): void {
    this.#job?.stop();
    const job = (this.#job = this.#newJob());
    const isPrepared = this.#preparation?.succeeded ?? true;
    this.#ended = this.#ended.then(async () => (await isPrepared) && this.#perform(job, work, isAsked));
  }

  /** Stops everything, and starts a job that later ones need, such as loading the visitor's model. */
  prepare(work: Work): void {
    this.#stopAll();
    const job = this.#newJob();
    const succeeded = this.#ended.then(() => this.#perform(job, work, true));
    this.#preparation = { job, succeeded };
    this.#ended = succeeded.then(() => {
      if (this.#preparation?.job === job) this.#preparation = undefined;
    });
  }

  /** For when the input has changed: stops the job, and takes back what was said of it. */
  reset(): void {
    this.#job?.stop();
    this.#job = undefined;
    if (!this.#preparation) this.#set('idle');
  }

  cancel(): void {
    this.#stopAll();
    this.#set('idle', 'Cancelled.');
  }

  /** Shows a failure from outside a job, in the place of any job. */
  fail(error: unknown): void {
    this.run(() => Promise.reject(error));
  }

  #newJob(): Job {
    return new Job((progress) => this.#show(progress));
  }

  #stopAll(): void {
    this.#job?.stop();
    this.#preparation?.job.stop();
    this.#preparation = undefined;
  }

  /** Gives whether it succeeded. */
  async #perform(job: Job, work: Work, isAsked: boolean): Promise<boolean> {
    if (job.signal.aborted) return false;
    this.#set('running');
    this.#show({ step: 'Starting' });
    try {
      const working = work(job);
      if (isAsked) reveal(this.root);
      const { text = '', isWarning, results = [] } = (await working) ?? {};
      job.signal.throwIfAborted();
      job.retry = undefined;
      this.#set(isWarning ? 'warned' : 'idle', text);
      if (isAsked) reveal(...results, ...(text ? [this.root] : []));
      return true;
    } catch (error) {
      if (job.signal.aborted) return false;
      const { text, details } = wordsOf(error);
      this.#set('failed', text, details);
      if (isAsked) reveal(this.root);
      return false;
    }
  }

  #set(state: 'idle' | 'running' | 'failed' | 'warned', text = '', details = ''): void {
    // The button that was pressed is about to be hidden, and a keyboard must not lose its place.
    if (this.root.contains(document.activeElement)) {
      this.root.tabIndex = -1;
      this.root.focus({ preventScroll: true });
    }
    this.root.dataset.state = state;
    this.#message.textContent = text;
    this.#retry.hidden = state === 'running' || !this.#job?.retry;
    Object.assign(this.#details, { hidden: !details, open: false });
    this.#details.replaceChildren(...(details ? [element('summary', '', 'Details'), details] : []));
  }

  #show({ step, fraction, bytes }: Progress): void {
    this.#step.textContent = bytes ? `${step}, ${formatBytes(bytes)}` : step;
    if (fraction === undefined) this.#bar.removeAttribute('value');
    else this.#bar.value = fraction;
  }
}
