// The text of an `einsum`, such as 'bij,bjk->bik'.
import { describe, refuse } from '../core/checks.js';
import { TensorError } from '../core/errors.js';

/** A letter, or for an axis of `...` its distance from the last one of those. */
export type Label = string | number;

const TERM = /^[a-z]*(\.\.\.[a-z]*)?$/i;

/** `spare` axes stand in the place of `...`. */
function labelsOf(term: string, spare: number): Label[] {
  const [before, after = ''] = term.split('...');
  return [...before, ...Array.from({ length: spare }, (_, i) => spare - 1 - i), ...after];
}

/** The label of each axis of each operand, and of the result. */
export function readEquation(
  op: string,
  equation: unknown,
  shapes: readonly (readonly number[])[],
): { inputs: Label[][]; output: Label[] } {
  if (typeof equation !== 'string') refuse(op, 'the equation', 'text', equation);
  const fail = (problem: string, code: 'ARGUMENT' | 'SHAPE' = 'ARGUMENT'): never => {
    throw new TensorError(code, `${op}: ${describe(equation)} ${problem}`);
  };
  const [left, ...rights] = equation.replace(/\s/g, '').split('->');
  const terms = left.split(',');
  if (rights.length > 1 || ![...terms, ...rights].every((term) => TERM.test(term))) {
    fail("must be like 'ij,jk->ik', with letters from a to Z and at most one '...' in each term");
  }
  if (terms.length !== shapes.length) fail(`has terms for ${terms.length} operands, got ${shapes.length}`);

  let mostSpare = 0;
  const inputs = terms.map((term, i) => {
    const spare = shapes[i].length - term.replace('...', '').length;
    if (spare < 0 || (spare > 0 && !term.includes('.')))
      fail(`needs a letter for each axis of operand ${i}, [${shapes[i]}]`, 'SHAPE');
    mostSpare = Math.max(mostSpare, spare);
    return labelsOf(term, spare);
  });

  // With no arrow, the letters that occur once are kept, in the order of their codes.
  const letters = left.replace(/[,.]/g, '');
  const lone = [...letters].filter((letter) => letters.indexOf(letter) === letters.lastIndexOf(letter));
  const right = rights[0] ?? `...${lone.sort().join('')}`;
  if (mostSpare > 0 && !right.includes('.')) fail("needs '...' in its result too");
  const output = labelsOf(right, mostSpare);
  const stray = output.find((label, i) => output.indexOf(label) < i || !inputs.flat().includes(label));
  if (stray !== undefined) fail(`has ${stray} in its result twice, or in no operand`);
  return { inputs, output };
}
