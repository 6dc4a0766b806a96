// The errors of a download, and which of them are worth another try.
import { TensorError } from '../../core/errors.js';
import type { Task } from '../task.js';
import { printable, reasonOf, withoutSecrets } from '../text.js';

const PASSING_STATUSES = [408, 429, 500, 502, 503, 504];
const PAUSES_MS = [50, 150, 450, 1350];
const LONGEST_PAUSE_MS = 60_000;
/** A download that has come this much further has its tries back. */
const RENEWING_BYTES = 2 ** 16;
const MOST_CAUSES = 3;

/** The failures that may pass, with the pause that the server asked for. */
const passing = new WeakMap<object, number>();

export const mayPass = (error: unknown): error is TensorError => passing.has(error as object);

/** Errors of `fetch` may hold the whole URL, in their message or in any property. */
function safeCopy(error: unknown, depth = 1): Error {
  const { name = 'Error', message = error, code, cause } = Object(error) as Record<string, unknown>;
  const options = cause && depth < MOST_CAUSES ? { cause: safeCopy(cause, depth + 1) } : {};
  return Object.assign(new Error(withoutSecrets(String(message)), options), { name }, code ? { code } : {});
}

/** A request that got no reply, or a reply that broke off. */
export function networkError(task: Task, text: string, cause?: unknown): TensorError {
  const error = cause
    ? task.error('IO', `${text}: ${reasonOf(cause)}`, safeCopy(cause))
    : task.error('IO', text);
  passing.set(error, 0);
  return error;
}

/**
 * `Retry-After` is seconds or a date. A date is by the server's clock. Hugging Face sends `RateLimit` instead,
 * which tells how many requests remain and in how many seconds there are more.
 */
function askedPause(headers: Headers): number {
  const untilMore = /;\s*r=0\s*;\s*t=(\d+)/.exec(headers.get('RateLimit') ?? '')?.[1];
  const asked = headers.get('Retry-After') ?? untilMore ?? '';
  const now = Date.parse(headers.get('Date') ?? '') || Date.now();
  return (/^[\d.]+$/.test(asked) ? 1000 * Number(asked) : Date.parse(asked) - now) || 0;
}

export function statusError(
  { status, statusText, headers }: Response,
  label: string,
  task: Task,
): TensorError {
  const pause = askedPause(headers);
  const reply = printable(withoutSecrets(`HTTP ${status} ${statusText}`.trim()));
  const advice = pause > 0 ? `; the server asks for a pause of ${Math.ceil(pause / 1000)} s` : '';
  const error = new TensorError('IO', `${task.op}: cannot fetch ${label}: ${reply}${advice}`, { status });
  if (PASSING_STATUSES.includes(status) && pause <= LONGEST_PAUSE_MS) passing.set(error, pause);
  return error;
}

/** The tries that one read has left. */
export class Retries {
  #failures = 0;

  constructor(
    private readonly task: Task,
    private renewedAt = 0,
  ) {}

  get isFirstTry(): boolean {
    return this.#failures === 0;
  }

  /** Pauses before the next try, or throws `error` if there is to be none. The read has come to `position`. */
  async after(error: unknown, position = 0): Promise<void> {
    if (position - this.renewedAt >= RENEWING_BYTES) [this.#failures, this.renewedAt] = [0, position];
    if (!mayPass(error) || this.#failures === PAUSES_MS.length) throw error;
    const pause = Math.max(PAUSES_MS[this.#failures++]!, passing.get(error)!);
    let timer;
    try {
      await this.task.receive(new Promise((resolve) => (timer = setTimeout(resolve, pause))));
    } finally {
      clearTimeout(timer);
    }
  }
}
