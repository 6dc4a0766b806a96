// The race in this Node. Usage: node peers.js [PATTERN] [--products]
import { parseArgs } from 'node:util';
import * as ht from 'halftensor';
import { race } from '../race.js';
import { atLeast, duration, heading, row } from '../table.js';

const { values, positionals } = parseArgs({
  options: { products: { type: 'boolean' } },
  allowPositionals: true,
});

await ht.init({ threads: 1 });
const { relaxedSimd } = ht.features();
heading(
  `Node ${process.versions.node}, ${relaxedSimd ? 'relaxed SIMD' : 'SIMD128'}, one thread`,
  ...['Work', 'halftensor', 'Fastest peer', 'Ratio', 'Target', 'Other peers'],
);
for await (const { name, target, time, peers } of race({
  only: positionals[0],
  productsOnly: values.products,
})) {
  const fastestWays = peers.filter(
    ({ peer }, index) => peers.findIndex((way) => way.peer === peer) === index,
  );
  const [best, ...others] = fastestWays.map((way) => `${duration(way.time)}, ${way.peer}`);
  row(
    name,
    duration(time),
    best,
    ...atLeast(peers[0].time / time, relaxedSimd ? target : 1),
    others.join('; '),
  );
}
