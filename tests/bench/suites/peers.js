// The race in this Node. Usage: node peers.js [PATTERN] [--products]
import { parseArgs } from 'node:util';
import * as ht from 'halftensor';
import { race } from '../race.js';
import { heading, RACE_COLUMNS, raceRow } from '../table.js';

const { values, positionals } = parseArgs({
  options: { products: { type: 'boolean' } },
  allowPositionals: true,
});

await ht.init({ threads: 1 });
const { relaxedSimd } = ht.features();
heading(
  `Node ${process.versions.node}, ${relaxedSimd ? 'relaxed SIMD' : 'SIMD128'}, one thread`,
  ...RACE_COLUMNS,
);
for await (const result of race({ only: positionals[0], productsOnly: values.products })) {
  raceRow(relaxedSimd ? result : { ...result, target: 1 });
}
