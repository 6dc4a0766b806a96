// Convolution, pooling, resizing, Fourier transforms and ResNet-18. Usage: node signals.js [PATTERN]
import * as ht from 'halftensor';
import { makeOperands } from '../data.js';
import { pffft } from '../peers/pffft.js';
import { raceOne, startEntrants } from '../race.js';
import { CONVOLUTIONS, SIGNAL_WORKS } from '../signals/works.js';
import { atLeast, duration, heading, RACE_COLUMNS, raceRow, row } from '../table.js';
import { timeInTurns } from '../timing.js';

const isWanted = ({ name }) => new RegExp(process.argv[2] ?? '').test(name);
const entrants = { ...(await startEntrants()), PFFFT: await pffft() };

heading(`Images and signals, Node ${process.versions.node}, one thread`, ...RACE_COLUMNS);
for (const work of SIGNAL_WORKS.filter(isWanted)) raceRow(await raceOne(work, entrants));

heading('Convolution against our own product', 'Work', 'Convolution', 'Product', 'Ratio', 'Target');
for (const { name, operands, call } of CONVOLUTIONS.filter(isWanted)) {
  const [x, weight, bias] = makeOperands(ht, operands);
  const [, outputs, height, width] = ht.scope(() => call(x, weight, bias).shape);
  const rows = weight.reshape([outputs, -1]);
  const [columns, patches] = makeOperands(ht, [
    { shape: [rows.shape[1], height * width] },
    { shape: [height * width, rows.shape[1]] },
  ]);
  const works = [() => call(x, weight, bias), () => rows.matmul(columns), () => patches.linear(rows)];
  const [time, ...products] = await timeInTurns(works.map((work) => () => work().dispose()));
  const product = Math.min(...products);
  row(name, duration(time), duration(product), ...atLeast(product / time, 0.85));
  for (const tensor of [x, weight, bias, rows, columns, patches]) tensor.dispose();
}
