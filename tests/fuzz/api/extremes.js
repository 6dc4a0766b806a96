// One call whose operands agree with each other but lie at the limits. No twin can judge such a result, so
// this looks for traps, hangs and sanitizer reports.
import * as ht from 'halftensor';
import { invoke } from '../../api/ops/support/invoke.js';
import { NUMERIC_CALLS, TYPED_CALLS } from './calls.js';
import { extremeTensor } from './junk.js';
import { Operands } from './operands.js';
import { attempt, show } from './outcome.js';

const CALLS = Object.entries({ ...NUMERIC_CALLS, ...TYPED_CALLS });

export function fuzzExtremes(seed, index, log) {
  const g = new Operands(seed, index, 'strided');
  const [name, make] = g.pick(CALLS);
  const extreme = extremeTensor(g);
  const relative = () => g.pick([extreme, extreme, extreme.flip(), extreme.transpose(), extremeTensor(g)]);
  const replace = (value) => {
    if (Array.isArray(value)) return value.map(replace);
    return value instanceof ht.Tensor && !g.oneIn(5) ? relative() : value;
  };
  const args = replace(make(g, name));
  log?.(`${name}(${args.map(show).join(', ')})`);
  attempt(() => invoke(name, args));
}
