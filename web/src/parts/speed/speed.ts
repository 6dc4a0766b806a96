import { formatTime, plural } from '../../shared/format.js';
import { WORKS } from '../../shared/race-works.js';
import { drawBars, themeColor } from '../../ui/charts.js';
import { byId, element, showRows } from '../../ui/dom.js';
import { Status } from '../../ui/status.js';
import type { Heat } from '../../worker/race/race.js';

/** Shows the heats that have been run, and an empty place for each of the rest. */
function showHeats(heats: Heat[]): void {
  showRows(
    byId('race-rows'),
    WORKS.map((work, place) => {
      if (place >= heats.length) return [work, '–', '–', '–', '–'];
      const { ours, theirs, rival } = heats[place];
      const speedUp = element('b', theirs >= ours ? 'win' : 'loss', `${(theirs / ours).toFixed(1)}×`);
      return [work, speedUp, formatTime(ours), formatTime(theirs), rival];
    }),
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
    status.run(async (job) => {
      note.textContent = '';
      update([]);
      job.onPartial = update;
      const { heats, rounds, threads } = await job.ask('race');
      update(heats);
      note.textContent =
        `The best of ${rounds} rounds, taken in turns. halftensor ran on ${plural(threads, 'thread')} and ` +
        'JavaScript on one. JavaScript searches float32, its fastest type.';
      return { results: [byId('race-table')] };
    }),
  );
}
