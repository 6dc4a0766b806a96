// How files come into the page and leave it.
import { element } from './dom.js';

/** Takes a file from a chooser, or from a drop on `zone`. */
export function onFile(input: HTMLInputElement, zone: HTMLElement, listener: (file: File) => void): void {
  input.addEventListener('change', () => {
    const [file] = input.files ?? [];
    // Otherwise choosing the same file again would not be a change.
    input.value = '';
    if (file) listener(file);
  });
  zone.addEventListener('dragover', (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    zone.classList.add('dragged-over');
  });
  zone.addEventListener('dragleave', () => zone.classList.remove('dragged-over'));
  zone.addEventListener('drop', (event) => {
    zone.classList.remove('dragged-over');
    const [file] = event.dataTransfer?.files ?? [];
    if (!file) return;
    event.preventDefault();
    listener(file);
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

export function onFolder(input: HTMLInputElement, listener: (name: string, files: File[]) => void): void {
  input.addEventListener('change', () => {
    const files = [...(input.files ?? [])];
    if (files.length === 0) return;
    const [name] = files[0].webkitRelativePath.split('/');
    // Safari drops a file's path on the way to a worker, but keeps its name.
    const namedByPath = files.map((file) => new File([file], file.webkitRelativePath));
    input.value = '';
    listener(name, namedByPath);
  });
}

let lastDownload = '';

export function saveFile(blob: Blob, name: string): void {
  // A browser may still be reading the newest address, so each is released only by the next download.
  URL.revokeObjectURL(lastDownload);
  lastDownload = URL.createObjectURL(blob);
  Object.assign(element('a', ''), { href: lastDownload, download: name }).click();
}
