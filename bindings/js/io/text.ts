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

/** The first few of `names`, for a message. */
export function listNames(names: readonly string[]): string {
  const shown = names.slice(0, 5).map(quote).join(', ');
  return names.length > 5 ? `${shown} and ${names.length - 5} more` : shown || 'no tensors';
}

/** What went wrong in a call to the platform. Node's `fetch` keeps the useful part in `cause`. */
export function reasonOf(error: unknown): string {
  const { message, cause } = Object(error) as { message?: string; cause?: { message?: string } };
  return printable(cause?.message || message || String(error));
}
