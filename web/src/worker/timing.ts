// Browsers round their clock, to as much as a millisecond, so quick work is repeated for this long.
const SHORTEST_TIMING_MS = 20;

/** The milliseconds that one call takes. */
export function time(run: () => unknown): number {
  const start = performance.now();
  let runs = 0;
  do {
    run();
    runs++;
  } while (performance.now() - start < SHORTEST_TIMING_MS);
  return (performance.now() - start) / runs;
}
