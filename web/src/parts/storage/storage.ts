import { formatBytes, plural, totalBytes } from '../../shared/format.js';
import { button, byId, element } from '../../ui/dom.js';
import { ask } from '../../ui/engine.js';
import type { Job } from '../../ui/job.js';
import { onShow } from '../../ui/navigation.js';
import { Status } from '../../ui/status.js';
import { clearTexts, loadTexts } from '../search/saved-texts.js';

interface Stored {
  title: string;
  detail: string;
  numBytes: number;
  /** Whether it is the visitor's own work, which no download brings back. */
  isOwn?: boolean;
  clear(job: Job): Promise<void>;
}

async function listStored(): Promise<Stored[]> {
  const { models, indexBytes } = await ask('listStored');
  const stored: Stored[] = models.map(({ name, title, numBytes }) => ({
    title,
    detail: name,
    numBytes,
    clear: (job) => job.wait(ask('clearModelCache', name)),
  }));
  const texts = loadTexts();
  if (texts.length === 0 && indexBytes === 0) return stored;
  const search: Stored = {
    title: 'Search',
    detail: [
      texts.length > 0 && `${plural(texts.length, 'text')} of yours`,
      indexBytes > 0 && 'vectors of passages',
    ]
      .filter(Boolean)
      .join(', and '),
    numBytes: indexBytes + new Blob(texts.map(({ body }) => body)).size,
    isOwn: texts.length > 0,
    clear(job) {
      // This also stops any embedding, for which the worker would wait.
      clearTexts();
      return job.ask('removeIndex');
    },
  };
  return [search, ...stored];
}

export function setUpStorage(): void {
  const status = new Status('storage-status');
  const clearAll = byId<HTMLButtonElement>('clear-all');
  let stored: Stored[] = [];

  function row(item: Stored): HTMLElement {
    const { title, detail, numBytes } = item;
    const clearButton = Object.assign(
      button('Clear', () => clear([item])),
      { ariaLabel: `Clear ${title}` },
    );
    const name = element('span', '', element('b', '', title), element('small', '', detail));
    return element('li', '', name, element('span', '', formatBytes(numBytes)), clearButton);
  }

  async function refresh(job: Job) {
    stored = await job.wait(listStored());
    byId('stored').replaceChildren(...stored.map(row));
    byId('stored-total').textContent =
      stored.length > 0 ? `${formatBytes(totalBytes(stored))} in all.` : 'Nothing is stored.';
    clearAll.disabled = stored.length === 0;
  }

  function clear(items: Stored[]) {
    if (items.some(({ isOwn }) => isOwn) && !confirm('Delete your texts from this browser?')) return;
    status.run(async (job) => {
      for (const item of items) await item.clear(job);
      await refresh(job);
      return { text: `Cleared ${formatBytes(totalBytes(items))}.` };
    });
  }

  clearAll.addEventListener('click', () => clear(stored));
  onShow('storage', () => status.run(refresh, false));
}
