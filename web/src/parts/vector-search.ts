import type { FloatDType } from 'halftensor';
import { coalesce } from '../ui/coalesce.js';
import { byId, onSubmit, showFigures, showMatches } from '../ui/dom.js';
import { engine } from '../ui/engine.js';
import { formatBytes, formatCount, formatTime, messageOf } from '../ui/format.js';
import { Status } from '../ui/status.js';

export function setUpVectorSearch(): void {
  const status = new Status('vector-status');
  const query = byId<HTMLInputElement>('vector-query');
  const choice = (id: string) => byId<HTMLSelectElement>(id).value;

  const search = coalesce(
    async () => {
      const list = byId('vector-matches');
      if (!query.validity.valid) return list.replaceChildren(`Type a whole number from 0 to ${query.max}.`);
      const { matches, numBytes, milliseconds } = await engine.searchVectors(query.valueAsNumber);
      showMatches(
        list,
        matches.map(({ row, score }) => ({ text: `Vector ${formatCount(row)}`, score })),
      );
      showFigures(byId('vector-figures'), {
        Memory: formatBytes(numBytes),
        Latency: formatTime(milliseconds),
        'Read per second': formatBytes((1000 * numBytes) / milliseconds),
      });
    },
    (error) => status.say(messageOf(error), 'failed'),
  );
  query.addEventListener('input', search);

  onSubmit(byId('vector-form'), () =>
    status.run(async (port) => {
      const count = Number(choice('vector-count'));
      byId('vector-result').hidden = true;
      await engine.makeVectors(
        port,
        count,
        Number(choice('vector-size')),
        choice('vector-dtype') as FloatDType,
      );
      query.max = String(count - 1);
      byId('vector-result').hidden = false;
      search();
    }),
  );
}
