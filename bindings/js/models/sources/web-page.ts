const HTML_PAGE = /^\s*(<!--[^]*?-->\s*)?<(!doctype\s+html|html|head|body|script|meta|link|title)\b/i;

/** Enough of a file for `isWebPage`. */
export const TELLING_BYTES = 1024;

export function isWebPage(head: Uint8Array): boolean {
  return HTML_PAGE.test(new TextDecoder().decode(head.subarray(0, TELLING_BYTES)));
}
