// Draws what the worker found out about one tensor.
import { isBlockFormat, VALUE_BYTES } from '../../shared/conversion.js';
import {
  formatApart,
  formatBytes,
  formatCount,
  formatExact,
  formatNumber,
  formatPercent,
} from '../../shared/format.js';
import { drawBars, themeColor } from '../../ui/charts.js';
import { byId, element, showFigures, showRows } from '../../ui/dom.js';
import type { TensorReport } from '../../worker/inspect/file.js';
import type { HeatMap } from '../../worker/inspect/heat-map.js';
import type { Histogram } from '../../worker/inspect/histogram.js';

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
    Smallest: distribution ? formatExact(distribution.min) : 'none',
    Largest: distribution ? formatExact(distribution.max) : 'none',
    NaN: formatCount(nans),
    Infinite: formatCount(infinities),
  });
  byId('histogram-figure').hidden = !distribution;
  byId('heat-figure').hidden = !heatMap;
  if (distribution) drawHistogram(distribution);
  if (heatMap) drawHeatMap(heatMap);
  showRows(
    byId('narrowing'),
    narrowing.map(({ target, refusal, errors, overflowed, underflowed }) =>
      refusal
        ? [target, `Not possible: ${refusal}`]
        : [
            target,
            formatBytes(size * VALUE_BYTES[target]),
            errors ? formatPercent(errors.rms) : '–',
            errors ? formatNumber(errors.worst) : '–',
            lossCount(overflowed),
            // In a block, zero is just the nearest step for many values.
            isBlockFormat(target) ? formatCount(underflowed) : lossCount(underflowed),
          ],
    ),
  );
}

function drawHistogram({ bins }: Histogram): void {
  const counts = bins.map(({ count }) => count);
  // On a linear scale, the few outliers that decide whether a type overflows would be invisible.
  const isPeaked = bins.length > 2 && Math.max(...counts) > counts.reduce((sum, count) => sum + count) / 2;
  byId('histogram-note').textContent = isPeaked ? 'logarithmic counts' : '';
  const canvas = byId<HTMLCanvasElement>('histogram');
  const filled = bins.filter(({ count }) => count > 0);
  canvas.ariaLabel = filled.map(({ range, count }) => `${range}: ${formatCount(count)}`).join('; ');
  drawBars(canvas, () => ({
    data: {
      labels: bins.map(({ label }) => label),
      datasets: [
        { data: counts, backgroundColor: themeColor('accent'), categoryPercentage: 1, barPercentage: 0.85 },
      ],
    },
    options: {
      interaction: { mode: 'index', intersect: false },
      plugins: {
        legend: { display: false },
        tooltip: { callbacks: { title: ([{ dataIndex }]) => bins[dataIndex].range } },
      },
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

function drawHeatMap({ image, isSampled, scale: { low, high, colors }, nanColor }: HeatMap): void {
  const canvas = Object.assign(byId<HTMLCanvasElement>('heat-map'), {
    width: image.width,
    height: image.height,
  });
  canvas.getContext('2d')?.putImageData(image, 0, 0);
  byId('heat-note').textContent = isSampled ? `sampled to ${image.height} × ${image.width}` : '';
  const step = high / 10 - low / 10;
  byId('heat-low').textContent = formatApart(low, step);
  byId('heat-high').textContent = formatApart(high, step);
  byId('heat-scale').style.background = `linear-gradient(to right, ${colors.join(', ')})`;
  byId('heat-nan').hidden = !nanColor;
  byId('heat-nan').style.setProperty('--mark', nanColor ?? null);
}
