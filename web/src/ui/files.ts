// How files come into the page.
import { explained } from '../shared/errors.js';
import { formatBytes, quote } from '../shared/format.js';

/** Takes the files from a chooser. */
export function onChosen(input: HTMLInputElement, listener: (files: File[]) => void): void {
  input.addEventListener('change', () => {
    const files = [...(input.files ?? [])];
    // Otherwise choosing the same file again would not be a change.
    input.value = '';
    if (files.length > 0) listener(files);
  });
}

function droppedFile({ files, items }: DataTransfer): File | Error {
  const [item] = [...items].filter(({ kind }) => kind === 'file');
  // A folder comes as a `File` that cannot be read.
  if (item.webkitGetAsEntry()?.isDirectory)
    return new Error(`${quote(files[0].name)} is a folder. Open it, and drop one of its files here.`);
  return files.length > 1 ? new Error(`That is ${files.length} files. Drop one at a time.`) : files[0];
}

/**
 * Takes a file from a chooser, or from a drop on `zone`. The listener gets a function that gives the file, or throws
 * why the drop was not one.
 */
export function onFile(
  input: HTMLInputElement,
  zone: HTMLElement,
  listener: (take: () => File) => void,
): void {
  onChosen(input, ([file]) => listener(() => file));
  zone.addEventListener('dragover', (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    zone.classList.add('dragged-over');
  });
  zone.addEventListener('dragleave', () => zone.classList.remove('dragged-over'));
  zone.addEventListener('drop', (event) => {
    zone.classList.remove('dragged-over');
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    const dropped = droppedFile(event.dataTransfer);
    listener(() => {
      if (dropped instanceof Error) throw dropped;
      return dropped;
    });
  });
}

/** Otherwise a file that misses its zone would replace the page, and the models in it would be lost. */
export function refuseStrayDrops(): void {
  addEventListener('dragover', (event) => {
    if (event.defaultPrevented || !event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    event.dataTransfer.dropEffect = 'none';
  });
}

export async function readWhole(file: File, mostBytes: number): Promise<ArrayBuffer> {
  const name = quote(file.name);
  if (file.size > mostBytes)
    throw new Error(
      `${name} is over ${formatBytes(mostBytes)}, the most that this page takes. Cut it into parts.`,
    );
  return file.arrayBuffer().catch((error: unknown) => {
    throw explained(`${name} cannot be read. If it was changed, moved or deleted, choose it again.`, error);
  });
}

/** Points a link, a picture or a player at a blob, or at nothing, and releases the one that it had. */
export function attachBlob(target: HTMLElement, attribute: 'href' | 'src', blob?: Blob): void {
  URL.revokeObjectURL(target.getAttribute(attribute) ?? '');
  if (blob) target.setAttribute(attribute, URL.createObjectURL(blob));
  else target.removeAttribute(attribute);
  target.hidden = !blob;
}
