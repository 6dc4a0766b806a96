import { drawBars, themeColor } from '../ui/charts.js';
import { byId, element, tableRow } from '../ui/dom.js';
import { engine } from '../ui/engine.js';
import { formatTime, plural } from '../ui/format.js';
import { Status } from '../ui/status.js';
import { WORKS } from '../worker/race-works.js';
import type { Heat } from '../worker/race.js';

/** Shows the heats that have been run, and an empty place for each of the rest. */
function showHeats(heats: Heat[]): void {
  byId('race-rows').replaceChildren(
    ...heats.map(({ work, ours, theirs, rival }) => {
      const speedUp = element('b', theirs >= ours ? 'win' : 'loss', `${(theirs / ours).toFixed(1)}×`);
      return tableRow(work, speedUp, formatTime(ours), formatTime(theirs), rival);
    }),
    ...WORKS.slice(heats.length).map((work) => tableRow(work, '–', '–', '–', '–')),
  );
  drawBars(byId('race-chart'), () => ({
    data: {
      labels: WORKS.map((work) => work.split(/ (?=to |of )/)),
      datasets: [
        { label: 'halftensor', data: heats.map(({ ours }) => ours), backgroundColor: themeColor('accent') },
        {
          label: 'JavaScript',
          data: heats.map(({ theirs }) => theirs),
          backgroundColor: themeColor('rival'),
        },
      ],
    },
    options: {
      indexAxis: 'y',
      elements: { bar: { borderRadius: 3 } },
      plugins: { legend: { align: 'end', labels: { boxWidth: 12 } } },
      scales: {
        x: {
          title: { display: true, text: 'Milliseconds (shorter is faster)' },
          suggestedMax: 10,
          ticks: { maxTicksLimit: 7 },
        },
        y: { grid: { display: false } },
      },
    },
  }));
}

export function setUpSpeed(): void {
  const status = new Status('race-status');
  const note = byId('race-note');
  let shown = -1;
  // Drawing takes processor time from the race, so it happens only when a heat ends.
  const update = (heats: Heat[]) => {
    if (heats.length !== shown) showHeats(heats);
    shown = heats.length;
  };
  update([]);

  byId('race').addEventListener('click', () =>
    status.run(
      async (port) => {
        note.textContent = '';
        const { heats, rounds, threads } = await engine.race(port);
        update(heats);
        note.textContent =
          `The best of ${rounds} rounds, taken in turns. halftensor ran on ${plural(threads, 'thread')} and ` +
          'JavaScript on one. JavaScript searches float32, its fastest type.';
      },
      ({ partial }) => {
        if (partial) update(partial as Heat[]);
      },
    ),
  );
}
