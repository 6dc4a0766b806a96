import { makeOperands } from './data.js';
import { timeInTurns } from './timing.js';

/** Times calls of halftensor against each other. A side has its library, its operands' specifications and its call. */
export async function timeCalls(sides) {
  const made = [];
  const works = sides.map(({ ht, operands, call }) => {
    const tensors = makeOperands(ht, operands);
    made.push(...tensors);
    return () => ht.scope(() => void call(...tensors));
  });
  const times = await timeInTurns(works);
  for (const tensor of made) tensor.dispose();
  return times;
}
