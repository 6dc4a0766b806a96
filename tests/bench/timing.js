// Times entrants in turns, so that a change in the machine's speed touches them all alike.

const WARM_UP_MS = 150;
const TURN_MS = 12;
const ROUNDS = 30;
const SLOW_MS = 1000;

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function timeTurn(work, repeats) {
  const start = performance.now();
  for (let i = 0; i < repeats; i++) {
    // Awaiting anything else would add to the time of a synchronous entrant.
    const pending = work();
    if (pending instanceof Promise) await pending;
  }
  return (performance.now() - start) / repeats;
}

/** Runs long enough for the engine to optimise the work, and gives the repeats that fill a turn. */
async function warmUp(work) {
  const end = performance.now() + WARM_UP_MS;
  let repeats = 1;
  do repeats = Math.min(4 * repeats, Math.ceil(TURN_MS / (await timeTurn(work, repeats))));
  while (performance.now() < end);
  return repeats;
}

const best = ({ times }) => Math.min(...times);

/**
 * The milliseconds of each function in its best turn, since a shared machine only ever adds time.
 * Those far behind the second fastest get five turns only, and one if it takes seconds.
 */
export async function timeInTurns(works) {
  const entries = [];
  for (const work of works) entries.push({ work, repeats: await warmUp(work), times: [] });
  for (let round = 0; round < ROUNDS; round++) {
    const runnerUp = entries.map(best).sort((a, b) => a - b)[1];
    for (const entry of entries) {
      if (round === 0 || (best(entry) < SLOW_MS && (round < 5 || best(entry) < 2 * runnerUp)))
        entry.times.push(await timeTurn(entry.work, entry.repeats));
    }
  }
  return entries.map(best);
}

// Several times any processor's last cache.
const EVICTING_BYTES = 256 << 20;
let evicting;

function evictCaches() {
  evicting ??= new Int32Array(EVICTING_BYTES / 4).fill(1);
  let sum = 0;
  for (let i = 0; i < evicting.length; i += 16) sum += evicting[i];
  evicting[0] = sum;
}

/** The median milliseconds of single calls, each after other data has filled the caches. */
export async function timeCold(works) {
  for (const work of works) await warmUp(work);
  const times = works.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [i, work] of works.entries()) {
      evictCaches();
      times[i].push(await timeTurn(work, 1));
    }
  }
  return times.map(median);
}
