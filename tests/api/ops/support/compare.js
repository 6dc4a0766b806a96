import { FLOATS, VALUE_ARRAYS, mix } from './arrays.js';

const INFINITY = Infinity;

// The sampling and the two summaries repeat tests/fixtures/ops/reference/suite.py.
function samplePosition(i, count, size) {
  const edge = count / 4;
  if (count === size || i < edge) return i;
  return i < 2 * edge ? size - 1 - (i - edge) : mix(i - 2 * edge + size) % size;
}

function finiteStandIn(value) {
  return value !== value ? 1234.5 : value === INFINITY ? 2345.5 : value === -INFINITY ? -3456.5 : value;
}

function checksum(values, dtype) {
  let words;
  if (FLOATS.includes(dtype)) {
    const wide = new Float64Array(values.length);
    for (let i = 0; i < values.length; i++) wide[i] = finiteStandIn(values[i]);
    words = new Int32Array(wide.buffer);
  } else if (values.BYTES_PER_ELEMENT === 8) {
    words = new Int32Array(values.slice().buffer);
  } else {
    words = new Int32Array(2 * values.length);
    for (let i = 0; i < values.length; i++) {
      words[2 * i] = values[i];
      words[2 * i + 1] = values[i] < 0 ? -1 : 0;
    }
  }
  let sum = 0;
  for (let i = 0; i < words.length; i++) sum = (sum + mix((words[i] + mix(i)) | 0)) | 0;
  return sum >>> 0;
}

function weightedTotal(values) {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += finiteStandIn(values[i]) * (1 + (mix(i) & 255));
  return total;
}

const show = (value) => (Object.is(value, -0) ? '-0' : String(value));

function haveSameBytes(a, b) {
  const count = a.byteLength >>> 2;
  const [wordsA, wordsB] = [a, b].map(({ buffer }) => new Int32Array(buffer, 0, count));
  for (let i = 0; i < count; i++) if (wordsA[i] !== wordsB[i]) return false;
  return a.subarray(-3).join() === b.subarray(-3).join();
}

function tensorMismatch(actual, expected, accepted) {
  const wanted = `${expected.tensor} [${expected.shape}]`;
  const got = `${actual.dtype} [${actual.shape}]`;
  if (got !== wanted) return `gave ${got}, not ${wanted}`;

  const values = actual.toTypedArray();
  // Most layouts give the very same result, and comparing is much quicker than summarising again.
  if (accepted.has(expected) && haveSameBytes(values, accepted.get(expected))) return null;
  const [low, high] = [expected.low, expected.high].map(
    (bytes) => new VALUE_ARRAYS[expected.tensor](bytes.buffer),
  );
  for (let i = 0; i < low.length; i++) {
    const position = samplePosition(i, low.length, values.length);
    const value = values[position];
    if (Object.is(low[i], high[i])) {
      if (!Object.is(value, low[i])) return `element ${position} is ${show(value)}, not ${show(low[i])}`;
    } else if (!(low[i] <= value && value <= high[i])) {
      return `element ${position} is ${show(value)}, outside [${low[i]}, ${high[i]}]`;
    }
  }
  if ('checksum' in expected && checksum(values, actual.dtype) !== expected.checksum) {
    return 'an element outside the sample differs';
  }
  if (expected.totals) {
    const total = weightedTotal(values);
    const [least, most] = expected.totals;
    if (!(least <= total && total <= most))
      return `the weighted total is ${total}, outside [${least}, ${most}]`;
  }
  accepted.set(expected, values);
  return null;
}

/**
 * Says how a result departs from a fixture's expectation, or gives null.
 * `accepted` remembers the values that last met each expectation.
 */
export function mismatch(actual, expected, accepted) {
  if (typeof expected !== 'object') {
    return Object.is(actual, expected) ? null : `gave ${show(actual)}, not ${show(expected)}`;
  }
  if (expected.refused) return `succeeded instead of throwing ${expected.refused}`;
  if (expected.tensor) return tensorMismatch(actual, expected, accepted);
  if (actual.length !== expected.length) return `gave ${actual.length} items, not ${expected.length}`;
  for (const [key, part] of Object.entries(expected)) {
    const problem = mismatch(actual[key], part, accepted);
    if (problem) return `${key}: ${problem}`;
  }
  return null;
}
