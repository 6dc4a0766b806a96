// The names of files that belong together.

/** A relative path with slashes, or nothing unless it stays inside its folder on every system. */
export function innerPath(path: string): string | undefined {
  const parts = path.split(/[/\\]/);
  // Windows drops the dots and spaces at the end of a name, and a colon starts a drive or a scheme.
  if (parts[0] === '' || parts.some((part) => /^\.[. ]+$|[:\0\p{Cs}]/u.test(part))) return undefined;
  return parts.filter((part) => part !== '.' && part !== '').join('/');
}

/** How the name of a split GGUF's part ends. They count from 1. */
export function splitEnding(part: number, count: number): string {
  const digits = (number: number): string => String(number).padStart(5, '0');
  return `-${digits(part)}-of-${digits(count)}.gguf`;
}

/** A part of a URL's path, without its escapes. */
export function unescaped(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    // A percent sign that starts no escape stands for itself.
    return part;
  }
}

export function fileNameOf({ pathname }: URL): string {
  return unescaped(pathname.slice(pathname.lastIndexOf('/') + 1));
}
