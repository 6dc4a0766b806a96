// Puts like functions side by side, since gzip sees only the last 32 KB. No instruction changes.

/** Functions are compared by their runs of this many instructions. */
const RUN = 3;
/** About what gzip sees, in instructions. */
const WINDOW = 16_000;
/** A run that is in more functions than this is always in sight. */
const MOST_HOLDERS = 400;

/**
 * @typedef {{ text: string, length: number, runs: Run[], shared: number, inSight: number }} Func
 * @typedef {{ holders: Func[], copiesInSight: number }} Run
 */

/**
 * Each next function is the one with the largest part of its shared runs in sight. Rare runs count for more.
 * @param {string[]} texts
 */
function order(texts) {
  /** @type {Map<string, Run>} */
  const runs = new Map();
  const left = texts.map((text) => {
    const lines = text.split(/\n */);
    /** @type {Func} */
    const func = { text, length: lines.length, runs: [], shared: 0, inSight: 0 };
    for (const key of new Set(lines.map((_, i) => lines.slice(i, i + RUN).join()))) {
      const run = runs.get(key) ?? { holders: [], copiesInSight: 0 };
      runs.set(key, run);
      run.holders.push(func);
    }
    return func;
  });
  for (const run of runs.values()) {
    if (run.holders.length < 2 || run.holders.length > MOST_HOLDERS) continue;
    for (const func of run.holders) {
      func.runs.push(run);
      func.shared += 1 / run.holders.length;
    }
  }

  const changeSight = (/** @type {Func} */ func, /** @type {1 | -1} */ change) => {
    for (const run of func.runs) {
      run.copiesInSight += change;
      if (run.copiesInSight !== Math.max(change, 0)) continue;
      for (const holder of run.holders) holder.inSight += change / run.holders.length;
    }
    return change * func.length;
  };
  const score = (/** @type {Func} */ func) => func.inSight / (func.shared || 1) ** 0.8;
  const placed = [];
  for (let oldest = 0, seen = 0; left.length > 0;) {
    const next = left.reduce((best, func) => (score(func) > score(best) ? func : best));
    placed.push(...left.splice(left.indexOf(next), 1));
    seen += changeSight(next, 1);
    while (seen > WINDOW) seen += changeSight(placed[oldest++], -1);
  }
  return placed.map(({ text }) => text);
}

/** @param {string} text A module in which functions are called by name. */
export function orderFunctions(text) {
  const parts = text.split(/^(?= {2}\()/m);
  const isFunction = (/** @type {string} */ part) => part.startsWith('  (func ');
  const functions = order(parts.filter(isFunction));
  return parts.toSpliced(parts.findIndex(isFunction), functions.length, ...functions).join('');
}
