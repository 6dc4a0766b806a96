/** The name of a built-in object's type. Unlike `instanceof`, it holds for objects of another realm. */
export function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

/** The bytes of a buffer or a view, not copied; nothing for any other value. */
export function bytesOf(value: unknown): Uint8Array | undefined {
  const isView = ArrayBuffer.isView(value);
  if (!isView && !/^(Shared)?ArrayBuffer$/.test(tagOf(value))) return undefined;
  const buffer = isView ? value.buffer : (value as ArrayBuffer);
  // A transferred buffer is empty, and refuses even an empty view.
  if (buffer.byteLength === 0) return new Uint8Array(0);
  return isView ? new Uint8Array(buffer, value.byteOffset, value.byteLength) : new Uint8Array(buffer);
}
