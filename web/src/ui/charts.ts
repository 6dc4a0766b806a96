// Bar charts in the page's own colours and type.
import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Legend,
  LinearScale,
  LogarithmicScale,
  Tooltip,
} from 'chart.js';
import type { ChartConfiguration } from 'chart.js';

Chart.register(BarController, BarElement, CategoryScale, Legend, LinearScale, LogarithmicScale, Tooltip);
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.animation = false;

type BarChart = Omit<ChartConfiguration<'bar'>, 'type'>;

const redrawers = new Map<HTMLCanvasElement, () => void>();
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => {
  for (const redraw of redrawers.values()) redraw();
});

export const themeColor = (name: string): string =>
  getComputedStyle(document.body).getPropertyValue(`--${name}`);

/** Replaces the chart on a canvas. `describe` is called again when the colour scheme changes. */
export function drawBars(canvas: HTMLCanvasElement, describe: () => BarChart): void {
  const redraw = () => {
    Chart.getChart(canvas)?.destroy();
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    Chart.defaults.color = themeColor('quiet');
    Chart.defaults.borderColor = themeColor('line');
    new Chart(canvas, { type: 'bar', ...describe() });
  };
  redrawers.set(canvas, redraw);
  redraw();
}
