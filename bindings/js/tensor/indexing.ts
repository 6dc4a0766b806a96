// Turns users' axes and slice indices into lists for the core.
import { checkInteger, checkIntegers, refuse } from '../core/checks.js';
import { passList } from '../core/exchange.js';

// Index::Kind of src/tensor/views.h.
const AT = 0;
const RANGE = 1;
const ELLIPSIS = 2;
const NEW_AXIS = 3;

/** Past either end of any axis. The core clamps it, as it does any bound. */
const FAR = 2 ** 53;

const PYTHON_SLICE = /^\s*(?:([-+]?\d+)\s*)?:\s*(?:([-+]?\d+)\s*)?(?::\s*(?:([-+]?\d+)\s*)?)?$/;

/** Gives true, and passes nothing, if all axes are meant. */
export function passAxes(op: string, axes: unknown): boolean {
  if (axes === undefined || axes === null) return true;
  passList(
    op,
    Array.isArray(axes) ? checkIntegers(op, 'the axes', axes) : [checkInteger(op, 'the axis', axes)],
  );
  return false;
}

function fieldsOf(op: string, index: unknown): number[] {
  if (Number.isInteger(index)) return [AT, index as number, 0, 1];
  if (index === null) return [NEW_AXIS, 0, 0, 1];
  if (index === '...') return [ELLIPSIS, 0, 0, 1];
  const match = typeof index === 'string' && PYTHON_SLICE.exec(index);
  if (!match) refuse(op, 'an index', `an integer, a slice such as '1:-1' or '::2', '...' or null`, index);
  const step = Number(match[3] ?? 1);
  const end = step < 0 ? -FAR : FAR;
  return [RANGE, Number(match[1] ?? -end), Number(match[2] ?? end), step];
}

export function passIndices(op: string, indices: readonly unknown[]): void {
  const fields = [];
  for (const index of indices) fields.push(...fieldsOf(op, index));
  passList(op, fields);
}
