// Checks that what is timed gives the right result.

/** Conversions must agree exactly. Sums may differ by their order, and peers' `exp` by a few digits. */
export function checkAgreement(work, peer, ours, theirs) {
  // Peers give every score, of which ours are the best.
  if (work.op === 'search') theirs = theirs.sort().reverse().subarray(0, ours.length);
  const largest = ours.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const tolerance = work.op === 'convert' ? 0 : 1e-4 * largest;
  if (ours.length !== theirs.length || ours.some((value, i) => !(Math.abs(value - theirs[i]) <= tolerance))) {
    throw new Error(`${peer} disagrees on ${work.name}`);
  }
}

// Rounding bell-shaped values to 8 bits with one scale, out to 4.5 deviations, errs by 9 / 255 / √12, or 1%.
// An entrant may do so to both factors.
const MOST_ROUNDING_ERROR = 0.02;

/** Gives a check of an entrant's `x.linear(weights)` against the float product of the decoded weights. */
export function roundedProductCheck(ht, name, [x, weights]) {
  const exact = ht.scope(() => x.linear(weights.dequantize()).toTypedArray());
  const norm = (values) => Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));
  return (entrant, result) => {
    const error = norm(exact.map((value, i) => value - result[i])) / norm(exact);
    if (result.length !== exact.length || !(error <= MOST_ROUNDING_ERROR))
      throw new Error(`${entrant} is off by ${(100 * error).toFixed(1)}% on ${name}`);
  };
}
