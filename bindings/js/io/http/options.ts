import { checkFunction } from '../../core/checks.js';
import type { Task } from '../task.js';
import type { OpenOptions } from '../types.js';

export const REQUEST_OPTIONS = ['headers', 'fetch'];

/** How the requests for a file and its shards are made. */
export interface RequestOptions {
  /** By their names in lower case. They may be secret. */
  readonly headers: Readonly<Record<string, string>>;
  readonly fetch?: OpenOptions['fetch'];
}

export function checkRequestOptions({ headers, fetch }: OpenOptions = {}, task: Task): RequestOptions {
  if (fetch !== undefined) checkFunction(task.op, 'fetch', fetch);
  const checked: Record<string, string> = {};
  try {
    if (headers !== undefined) new Headers(headers).forEach((value, name) => (checked[name] = value));
  } catch {
    // The platform's message quotes the value.
    throw task.error('ARGUMENT', 'headers must be names and values that HTTP allows, with no line breaks');
  }
  if ('range' in checked) throw task.error('ARGUMENT', 'headers cannot hold Range, which each read sets');
  return { headers: checked, fetch };
}

/** `fetch` refuses a URL with a user and a password, so they become the header that they stand for. */
export function moveCredentials(url: URL, options: RequestOptions): [URL, RequestOptions] {
  if (!url.username && !url.password) return [url, options];
  const bytes = `${url.username}:${url.password}`.replace(/%([\da-f]{2})/gi, (_, hex: string) =>
    String.fromCharCode(parseInt(hex, 16)),
  );
  const bare = Object.assign(new URL(url), { username: '', password: '' });
  return [bare, { ...options, headers: { authorization: `Basic ${btoa(bytes)}`, ...options.headers } }];
}
