// Prints Markdown tables a row at a time.

export const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);

export function heading(title, ...columns) {
  console.log(`\n## ${title}\n`);
  if (columns.length === 0) return;
  row(...columns);
  row(...columns.map(() => '---'));
}

export function duration(ms) {
  const [value, unit] = ms < 0.1 ? [ms * 1000, 'µs'] : [ms, 'ms'];
  return `${value >= 1000 ? Math.round(value) : value.toPrecision(3)} ${unit}`;
}

/** The cells of a ratio and of the target that it must reach. */
export const atLeast = (ratio, target) => [ratio.toFixed(2), `${target}${ratio >= target ? '' : ', missed'}`];

export const atMost = (ratio, limit) => [ratio.toFixed(2), `${limit}${ratio <= limit ? '' : ', missed'}`];

export const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;

export const RACE_COLUMNS = ['Work', 'halftensor', 'Fastest peer', 'Ratio', 'Target', 'Other peers'];

/** Shows each peer's fastest way. */
export function raceRow({ name, target, time, peers }) {
  const ways = peers.toSorted((a, b) => a.time - b.time);
  const [best, ...others] = ways
    .filter(({ peer }, index) => ways.findIndex((way) => way.peer === peer) === index)
    .map((way) => `${duration(way.time)}, ${way.peer}`);
  row(name, duration(time), best, ...atLeast(ways[0].time / time, target), others.join('; '));
}
