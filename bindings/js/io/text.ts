const MAX_QUOTED_LENGTH = 200;

// Controls, line breaks, lone surrogates, and the marks that reorder the text around them.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Text from a file, with whatever a terminal would act on written as a JSON escape. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Text from a file, fit for a message. */
export function quote(text: string): string {
  return `"${printable(text.slice(0, MAX_QUOTED_LENGTH))}${text.length > MAX_QUOTED_LENGTH ? '…' : ''}"`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** The first few of `names`, for a message. */
export function listNames(names: readonly string[]): string {
  const shown = names.slice(0, 5).map(quote).join(', ');
  return names.length > 5 ? `${shown} and ${names.length - 5} more` : shown || 'no tensors';
}

/** A URL for messages, without the query and credentials, which may be secret. */
function publicPart(location: string): string {
  try {
    const { protocol, host, pathname } = new URL(location);
    if (host) return `${protocol}//${host}${pathname}`;
  } catch {
    // Nothing tells where the password of a malformed URL ends.
  }
  return `${location.split(':', 1)[0]}:…`;
}

/** A path or a URL, fit for a message. */
export function quoteLocation(location: string): string {
  return quote(isRemote(location) ? publicPart(location) : location);
}

/** Whether the location is a URL other than `file:`, as opposed to a path. */
export function isRemote(location: string): boolean {
  return /^\s*(?:(?:https?|blob|data):|(?!file:)[a-z][a-z\d+.-]+:\/\/)/i.test(location);
}

/** Text from elsewhere, with only the public part of each URL in it, and no query. */
export function withoutSecrets(text: string): string {
  return text
    .replace(/(?!file:)\b[a-z][a-z\d+.-]{1,20}:\/\/[^\s"]+/gi, publicPart)
    .replace(/\?[\w-]+=[^\s"]*/g, '');
}

/** What went wrong in a call to the platform. Node's `fetch` keeps the useful part in `cause`. */
export function reasonOf(error: unknown): string {
  const { message, cause } = Object(error) as { message?: string; cause?: { message?: string } };
  return printable(withoutSecrets(String(cause?.message || message || error)));
}
