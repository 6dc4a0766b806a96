// Convolution, pooling, resizing, Fourier transforms and ResNet-18. Usage: node signals.js [PATTERN]
import * as ht from 'halftensor';
import { makeOperands } from '../data.js';
import { pffft } from '../peers/pffft.js';
import { raceOne, startEntrants } from '../race.js';
import { raceResize, scratchOfResize } from '../signals/resize.js';
import { raceResNet } from '../signals/resnet.js';
import { CONVOLUTIONS, SIGNAL_WORKS } from '../signals/works.js';
import { atLeast, duration, heading, megabytes, RACE_COLUMNS, raceRow, row } from '../table.js';
import { timeInTurns } from '../timing.js';

const isWanted = ({ name }) => new RegExp(process.argv[2] ?? '').test(name);
const entrants = { ...(await startEntrants()), PFFFT: await pffft() };

heading(`Images and signals, Node ${process.versions.node}, one thread`, ...RACE_COLUMNS);
for (const work of SIGNAL_WORKS.filter(isWanted)) raceRow(await raceOne(work, entrants));

const OTHERS = {
  'ResNet-18, one picture': (name) => raceResNet(name, 1.6),
  'antialiased resize of 12 megapixels': (name) => raceResize(name, [4000, 3000], 2),
  'antialiased resize of 640 x 480': (name) => raceResize(name, [640, 480], 1),
};
for (const [name, race] of Object.entries(OTHERS)) if (isWanted({ name })) raceRow(await race(name));
if (isWanted({ name: 'the scratch of a resize' })) {
  const { grown, beyondTensors } = await scratchOfResize();
  console.log(
    `\nThe large resize grows a new heap by ${megabytes(grown)}, to ${megabytes(beyondTensors)} beyond its tensors. The limit is 32 MB.`,
  );
}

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
