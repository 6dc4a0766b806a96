// One call on strided operands, judged by the same call on contiguous twins.
import { isDeepStrictEqual } from 'node:util';
import * as ht from 'halftensor';
import { FLOATS } from '../../api/ops/support/arrays.js';
import { invoke, isMethod } from '../../api/ops/support/invoke.js';
import { NUMERIC_CALLS, TYPED_CALLS, WRITING_CALLS } from './calls.js';
import { spoil } from './junk.js';
import { Operands } from './operands.js';
import { attempt, check, show } from './outcome.js';

const CALLS = { ...NUMERIC_CALLS, ...TYPED_CALLS };
const NAMES = Object.keys(CALLS);
const SPACING = { float16: 2 ** -10, bfloat16: 2 ** -7, float8_e4m3fn: 2 ** -3, float8_e5m2: 2 ** -2 };
const LARGEST_READ = 20000;
/** These answer for anything, or take any text as data. */
const LENIENT = new Set(['equals', 'toString', 'tensor', 'full']);

function draw(seed, index, form) {
  const g = new Operands(seed, index, form);
  const name = g.pick(NAMES);
  const isSpoiled = g.oneIn(2);
  if (form === 'float64' && (isSpoiled || name in TYPED_CALLS)) g.form = 'contiguous';
  const args = CALLS[name](g, name);
  const mustFail = isSpoiled && spoil(args, isMethod(name) ? 1 : 0, g) && !LENIENT.has(name);
  const run = () => invoke(name, args);
  return { name, args, tensors: g.tensors, isSpoiled, mustFail, run };
}

// The tolerance is for gross errors: the differential test measures precision.
function compareTensors(actual, twin) {
  const { dtype } = actual;
  check(
    isDeepStrictEqual(actual.shape, twin.shape),
    () => `shape [${actual.shape}], the twin's [${twin.shape}]`,
  );
  if (actual.size > LARGEST_READ || actual.size === 0) return;
  if (dtype === 'string') return compare(actual.toArray(), twin.toArray());

  const isFloat = FLOATS.includes(dtype);
  const values = actual.toTypedArray();
  const exact = twin.toTypedArray();
  const stored = dtype === twin.dtype ? exact : (isFloat ? twin : twin.to('int64')).to(dtype).toTypedArray();
  for (let i = 0; i < values.length; i++) {
    if (Object.is(values[i], stored[i])) continue;
    // Integers wrap where float64 rounds, and give 0 where it divides by zero.
    const isExcused = isFloat
      ? Math.abs(values[i] - exact[i]) <= 1e-3 + (SPACING[dtype] ?? 1e-5) * Math.abs(exact[i]) &&
        Number.isFinite(exact[i])
      : dtype !== twin.dtype && !(Math.abs(exact[i]) <= 2 ** 53);
    check(isExcused, () => `element ${i} is ${values[i]}, the twin's ${exact[i]}`);
  }
}

function compare(actual, twin) {
  if (actual instanceof ht.Tensor) return compareTensors(actual, twin);
  const parts = actual?.constructor === Object || Array.isArray(actual) ? Object.entries(actual) : [];
  if (parts[0]?.[1] instanceof ht.Tensor) return parts.forEach(([key, part]) => compare(part, twin[key]));
  check(isDeepStrictEqual(actual, twin), () => `gave ${show(actual)}, the twin ${show(twin)}`);
}

const contents = (tensors) => tensors.map((tensor) => (tensor.isDisposed ? null : tensor.toBytes()));

export function fuzzTensors(seed, index, log) {
  const call = draw(seed, index, 'strided');
  log?.(`${call.name}(${call.args.map(show).join(', ')})`);
  const before = contents(call.tensors);
  const { value, error } = attempt(call.run);
  if (error || !WRITING_CALLS.has(call.name)) {
    contents(call.tensors).forEach((bytes, i) => {
      check(bytes === null || Buffer.compare(bytes, before[i]) === 0, `changed operand ${i}`);
    });
  }
  check(error || !call.mustFail, 'accepted an argument that is never valid');
  if (error && !call.isSpoiled) {
    const hasLimitedType = call.tensors.some(({ dtype }) => dtype === 'uint64' || dtype === 'bool');
    return check(error.code === 'DTYPE' && hasLimitedType, `refused valid arguments: ${error}`);
  }
  // A layout can need a copy that another does not, or forbid a write or a bitcast.
  if (error?.code === 'OUT_OF_MEMORY' || /read-only|must be contiguous/.test(error?.message)) return;

  const twinCall = draw(seed, index, 'float64');
  const twin = attempt(twinCall.run);
  if (twin.error?.code === 'OUT_OF_MEMORY') return;
  check(
    error?.code === twin.error?.code,
    `gave ${error ?? 'a result'}, the twin ${twin.error ?? 'a result'}`,
  );
  const isUnseeded = /^(rand|sample|permutation)/.test(call.name) && call.isSpoiled;
  if (error || isUnseeded) return;
  // Rounding may order equal scores either way.
  if (['search', 'searchTables'].includes(call.name)) compare(value.values, twin.value.values);
  else compare(value, twin.value);
  if (call.name === 'copyTo') compare(call.args[1], twinCall.args[1]);
}
