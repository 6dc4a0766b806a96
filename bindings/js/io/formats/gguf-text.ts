// Some vocabularies hold tokens that are not UTF-8. So that those survive a copy, each of their bytes above 127 is
// read as a lone surrogate, U+DC80 to U+DCFF, which no valid text has.
const ESCAPE = 0xdc00;
const ESCAPED = /([\udc80-\udcff])/u;

const STRICT = { fatal: true, ignoreBOM: true };
let decoder: TextDecoder | undefined;
let encoder: TextEncoder | undefined;

/** Nothing if the bytes are not UTF-8. */
export function decodeUtf8(bytes: Uint8Array): string | undefined {
  try {
    return (decoder ??= new TextDecoder('utf-8', STRICT)).decode(bytes);
  } catch {
    return undefined;
  }
}

export function decodeText(bytes: Uint8Array): string {
  const text = decodeUtf8(bytes);
  if (text !== undefined) return text;
  const units = Uint16Array.from(bytes, (byte) => (byte < 0x80 ? byte : ESCAPE + byte));
  const pieces = [];
  for (let at = 0; at < units.length; at += 4096)
    pieces.push(String.fromCharCode(...units.subarray(at, at + 4096)));
  return pieces.join('');
}

/** Whether `encodeText` has bytes for every character. */
export function isEncodable(text: string): boolean {
  return !/[\ud800-\udc7f\udd00-\udfff]/u.test(text);
}

export function encodeText(text: string): Uint8Array {
  encoder ??= new TextEncoder();
  if (!ESCAPED.test(text)) return encoder.encode(text);
  const bytes = new Uint8Array(3 * text.length);
  let end = 0;
  for (const character of text) {
    if (ESCAPED.test(character)) bytes[end++] = character.charCodeAt(0) - ESCAPE;
    else end += encoder.encodeInto(character, bytes.subarray(end)).written;
  }
  return bytes.subarray(0, end);
}

/** The text as other formats can hold it, with U+FFFD for what is not UTF-8. */
export function wellFormed(text: string): string {
  return ESCAPED.test(text) ? new TextDecoder('utf-8', { ignoreBOM: true }).decode(encodeText(text)) : text;
}
