// Draws what the worker found out about one tensor.
import { drawBars, themeColor } from '../ui/charts.js';
import { byId, element, showFigures, tableRow } from '../ui/dom.js';
import { formatBytes, formatCount, formatNumber, formatPercent } from '../ui/format.js';
import type { HeatMap } from '../worker/heat-map.js';
import type { TensorReport } from '../worker/inspect.js';
import type { Distribution } from '../worker/statistics.js';

const compact = new Intl.NumberFormat('en', { notation: 'compact' });

const lossCount = (count: number) => element('span', count > 0 ? 'loss' : 'quiet', formatCount(count));

export function showTensorReport({
  size,
  nans,
  infinities,
  distribution,
  heatMap,
  narrowing,
}: TensorReport): void {
  showFigures(byId('tensor-figures'), {
    Values: formatCount(size),
    Smallest: distribution ? formatNumber(distribution.min) : 'none',
    Largest: distribution ? formatNumber(distribution.max) : 'none',
    NaN: formatCount(nans),
    Infinite: formatCount(infinities),
  });
  byId('tensor-pictures').hidden = !distribution;
  if (distribution) drawHistogram(distribution);
  if (heatMap) drawHeatMap(heatMap);
  byId('narrowing').replaceChildren(
    ...narrowing.map(({ dtype, numBytes, errors, overflowed, underflowed }) =>
      tableRow(
        dtype,
        formatBytes(numBytes),
        errors ? formatPercent(errors.rms) : '–',
        errors ? formatNumber(errors.worst) : '–',
        lossCount(overflowed),
        lossCount(underflowed),
      ),
    ),
  );
}

function drawHistogram({ counts, edges }: Distribution): void {
  // On a linear scale, the few outliers that decide whether a type overflows would be invisible.
  const isPeaked = Math.max(...counts) > counts.reduce((sum, count) => sum + count) / 2;
  byId('histogram-note').textContent = isPeaked ? 'logarithmic counts' : '';
  drawBars(byId('histogram'), () => ({
    data: {
      labels: counts.map((_, bin) => formatNumber(edges[bin] / 2 + edges[bin + 1] / 2)),
      datasets: [
        { data: counts, backgroundColor: themeColor('accent'), categoryPercentage: 1, barPercentage: 0.85 },
      ],
    },
    options: {
      interaction: { mode: 'index', intersect: false },
      plugins: { legend: { display: false } },
      scales: {
        x: { grid: { display: false }, ticks: { maxTicksLimit: 5, maxRotation: 0 } },
        y: {
          ...(isPeaked ? { type: 'logarithmic', min: 0.5 } : { type: 'linear' }),
          border: { display: false },
          ticks: {
            maxTicksLimit: 5,
            callback: (count) => (Number.isInteger(count) ? compact.format(Number(count)) : null),
          },
        },
      },
    },
  }));
}

function drawHeatMap({ image, limit, isSampled, colors }: HeatMap): void {
  const canvas = Object.assign(byId<HTMLCanvasElement>('heat-map'), {
    width: image.width,
    height: image.height,
  });
  canvas.getContext('2d')?.putImageData(image, 0, 0);
  byId('heat-note').textContent = isSampled ? `sampled to ${image.height} × ${image.width}` : '';
  byId('heat-low').textContent = formatNumber(-limit);
  byId('heat-high').textContent = formatNumber(limit);
  byId('heat-scale').style.background = `linear-gradient(to right, ${colors.join(', ')})`;
}
