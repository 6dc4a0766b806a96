// Users' axes and slice indices, as the core takes them.
import { checkInteger, refuse } from '../core/checks.js';
import type * as native from './native.generated.js';
import type { Axes } from './types.js';

type Index = Parameters<typeof native.slice>[2][number];

/** Past either end of any axis. The core clamps it, as it does any bound. */
const FAR = 2 ** 53;

const PYTHON_SLICE = /^\s*(?:([-+]?\d+)\s*)?:\s*(?:([-+]?\d+)\s*)?(?::\s*(?:([-+]?\d+)\s*)?)?$/;

/** Nothing if all axes are meant. */
export function listAxes(op: string, axes: Axes | undefined): readonly number[] | undefined {
  if (axes === undefined || axes === null) return undefined;
  return Array.isArray(axes) ? axes : [checkInteger(op, 'the axis', axes)];
}

/** Text of hundreds of digits reads as an infinity. */
const bounded = (text: string | number) => Math.max(-FAR, Math.min(Number(text), FAR));

export function parseIndex(op: string, index: unknown): Index {
  if (Number.isInteger(index)) return { kind: 'at', start: index as number, stop: 0, step: 1 };
  if (index === null) return { kind: 'newAxis', start: 0, stop: 0, step: 1 };
  if (index === '...') return { kind: 'ellipsis', start: 0, stop: 0, step: 1 };
  const match = typeof index === 'string' && PYTHON_SLICE.exec(index);
  if (!match) refuse(op, 'an index', `an integer, a slice such as '1:-1' or '::2', '...' or null`, index);
  const step = bounded(match[3] ?? 1);
  const end = step < 0 ? -FAR : FAR;
  return { kind: 'range', start: bounded(match[1] ?? -end), stop: bounded(match[2] ?? end), step };
}
