// Errors in a visitor's words. Only its message survives the way from the worker, so any details are its last line.

function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // The library names the call that failed, which means nothing to a visitor.
  return error.name === 'TensorError' ? error.message.replace(/^[\w.]+: /, '') : error.message;
}

/** An error that gives the cause and what to do, with the words of `cause` as its details. */
export function explained(text: string, cause: unknown): Error {
  return new Error(`${text}\n${messageOf(cause).replaceAll('\n', ' ')}`, { cause });
}

export function wordsOf(error: unknown): { text: string; details?: string } {
  const [, text, details] = /^([^]*?)(?:\n(.*))?$/.exec(messageOf(error))!;
  return { text: text.replace(/^./, (first) => first.toUpperCase()).replace(/[^.?]$/, '$&.'), details };
}
