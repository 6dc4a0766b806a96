import { wordsOf } from '../../shared/errors.js';
import { formatBytes, formatCount, formatPercent, formatTime } from '../../shared/format.js';
import { coalesce } from '../../ui/coalesce.js';
import { byId, onSubmit, showMatches, showRows } from '../../ui/dom.js';
import { ask } from '../../ui/engine.js';
import { Job } from '../../ui/job.js';
import { reveal } from '../../ui/navigation.js';
import { Status } from '../../ui/status.js';
import type { StorageRow } from '../../worker/vector-search.js';

const STORAGES = ['float32', 'float16', 'bfloat16', 'int8', 'binary'];

/** Shows the storages that have been measured, and an empty place for each of the rest. */
function showStorages(rows: StorageRow[]): void {
  showRows(
    byId('vector-rows'),
    STORAGES.map((storage) => {
      const row = rows.find((each) => each.storage === storage);
      if (!row) return [storage, '–', '–', '–'];
      if (!row.measured) return [storage, 'No room in the heap'];
      const { numBytes, milliseconds, recall } = row.measured;
      return [storage, formatBytes(numBytes), formatTime(milliseconds), formatPercent(recall)];
    }),
  );
}

export function setUpVectorSearch(): void {
  const status = new Status('vector-status');
  const query = byId<HTMLInputElement>('vector-query');
  const [counts, sizes] = ['vector-count', 'vector-size'].map((id) => byId<HTMLSelectElement>(id));
  const [table, result, problem] = ['vector-table', 'vector-result', 'vector-problem'].map((id) => byId(id));
  const chosen = () => ({ count: Number(counts.value), dimensions: Number(sizes.value) });

  const show = (hits: { id: string | number; score: number }[], complaint = '') => {
    const matches = hits.map(({ id, score }) => ({ text: `Vector ${formatCount(Number(id))}`, score }));
    showMatches(byId('vector-matches'), matches);
    Object.assign(problem, { textContent: complaint, hidden: !complaint });
    if (document.activeElement === query) reveal(result, byId('vector-asking'));
  };
  const search = coalesce(
    async () => {
      if (query.validity.valid) return ask('neighboursOf', query.valueAsNumber);
      throw new Error(`Type a whole number from 0 to ${query.max}.`);
    },
    show,
    (error) => show([], wordsOf(error).text),
  );
  query.addEventListener('input', search);

  const clear = () => {
    const { count, dimensions } = chosen();
    result.hidden = true;
    show([]);
    showStorages([]);
    query.max = String(count - 1);
    byId('vector-need').textContent =
      `In float32 the vectors alone take ${formatBytes(4 * count * dimensions)}.`;
  };
  // A phone may close a page that takes half a gigabyte, so there the visitor has to ask for it.
  if (matchMedia('(pointer: coarse)').matches) counts.value = '100000';
  clear();

  byId('vector-form').addEventListener('change', () => {
    status.reset();
    clear();
    new Job().ask('dropVectors').catch((error: unknown) => status.fail(error));
  });
  onSubmit(byId('vector-form'), () =>
    status.run(async (job) => {
      clear();
      reveal(table);
      job.onPartial = showStorages;
      const rows = await job.ask('compareStorages', chosen());
      showStorages(rows);
      result.hidden = !rows.some(({ storage, measured }) => storage === 'int8' && measured);
      if (!result.hidden) search();
      return { results: [table] };
    }),
  );
}
