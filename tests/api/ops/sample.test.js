// The fixtures have the exact draws. These are the promises that hold whatever the generator is.
import * as ht from 'halftensor';

await ht.init();

const PROBABILITIES = [0.05, 0.4, 0, 0.15, 0.3, 0.1];
const DRAWS = 6000;

/** Pearson's statistic, of outcomes that are positions in `probabilities`. */
function chiSquare(outcomes, probabilities) {
  const counts = probabilities.map(() => 0);
  for (const outcome of outcomes) counts[outcome]++;
  return probabilities.reduce((sum, probability, i) => {
    const expected = probability * outcomes.length;
    return counts[i] === expected ? sum : sum + (counts[i] - expected) ** 2 / expected;
  }, 0);
}

describe('sample', () => {
  const logits = () => ht.tensor(PROBABILITIES).log();

  test.each([
    ['consecutive seeds', (x) => Array.from({ length: DRAWS }, (_, seed) => x.sample({ seed }).item())],
    ['the rows of one call', (x) => x.broadcastTo([DRAWS, x.size]).sample({ seed: 1 }).toArray()],
  ])('%s draw independently, by the softmax', (_, draw) => {
    const tokens = ht.scope(() => draw(logits()));
    const pairs = Array.from({ length: DRAWS / 2 }, (_, i) => 6 * tokens[2 * i] + tokens[2 * i + 1]);
    const joint = PROBABILITIES.flatMap((first) => PROBABILITIES.map((second) => first * second));
    // The 99.9th percentiles for 4 and 24 degrees of freedom.
    expect(chiSquare(tokens, PROBABILITIES)).toBeLessThan(18.47);
    expect(chiSquare(pairs, joint)).toBeLessThan(51.18);
  });

  test('calls with no seed differ', () => {
    const draw = () => ht.scope(() => ht.zeros([20, 1000]).sample().toArray());
    expect(draw()).not.toEqual(draw());
  });

  test('logits of Infinity share all of the probability', () => {
    const tokens = ht.scope(() =>
      ht.tensor([1e38, Infinity, -Infinity, Infinity]).broadcastTo([DRAWS, 4]).sample({ seed: 2 }).toArray(),
    );
    expect(chiSquare(tokens, [0, 0.5, 0, 0.5])).toBeLessThan(10.83);
  });

  test.each([0, 1])('at temperature %d, a row that gives no distribution is named', (temperature) => {
    ht.scope(() => {
      for (const position of [0, 1500, 2050]) {
        const x = ht.zeros([3, 2051]).setFloat(NaN, 1, position);
        expect(() => x.sample({ temperature })).toThrow('sample: row 1 of the logits [3,2051] has a NaN');
      }
      expect(() => ht.full([5], -Infinity).sample({ temperature })).toThrow('is all -Infinity');
    });
  });
});
