import * as ht from 'halftensor';
import type { Statistics } from './statistics.js';

const [MOST_ROWS, MOST_COLUMNS] = [128, 192];
// Colours saturate at this quantile of the sizes, so that a few outliers do not wash out the rest.
const SATURATION = 0.99;
const BELOW = [70, 82, 232];
const ABOVE = [232, 84, 54];
const NOT_A_NUMBER = [0, 190, 90];

export interface HeatMap {
  image: ImageData;
  isSampled: boolean;
  /** The values at the ends of the scale, and its colours in CSS. */
  scale: { low: number; high: number; colors: string[] };
  /** Absent if there is no NaN. */
  nanColor?: string;
}

/** Whether each cell has a NaN anywhere, since a sample would miss a lone one. */
function cellsWithNaN(matrix: ht.Tensor, rowStep: number, columnStep: number): ht.Tensor {
  const [rows, columns] = matrix.shape;
  const padding = Math.ceil(columns / columnStep) * columnStep - columns;
  const bands = Array.from({ length: Math.ceil(rows / rowStep) }, (_, band) =>
    ht.scope(() => {
      const flags = matrix.slice(`${band * rowStep}:${(band + 1) * rowStep}`).isNaN();
      return flags.any(0).pad([0, padding]).reshape([-1, columnStep]).any(1);
    }),
  );
  return ht.stack(bands).expandDims(2);
}

/**
 * Paints a tensor as a matrix whose columns are its last axis. Zero is clear, which suits any theme; or if all values
 * lie on one side of it, the nearest of them is.
 */
export function heatMap(tensor: ht.Tensor, { distribution, nans }: Statistics): HeatMap {
  const [min, max] = [distribution?.min ?? 0, distribution?.max ?? 0].map(Number);
  const centre = min === max ? 0 : Math.min(Math.max(0, min), max);
  return ht.scope(() => {
    const matrix = tensor.reshape([-1, tensor.squeeze().shape.at(-1) ?? 1]);
    const [rowStep, columnStep] = [MOST_ROWS, MOST_COLUMNS].map((most, axis) =>
      Math.ceil(matrix.shape[axis] / most),
    );
    const offsets = matrix.slice(`::${rowStep}`, `::${columnStep}`, null).to('float64').sub(centre);

    const sizes = ht.where(offsets.isFinite(), offsets.abs(), 0).flatten().sort(0);
    const usual = sizes.getFloat(Math.ceil(SATURATION * (sizes.size - 1)));
    const limit = usual || Math.max(max - centre, centre - min);
    const hue = ht.where(offsets.less(0), ht.tensor(BELOW), ht.tensor(ABOVE)).to('uint8');
    const opacity = offsets.abs().div(limit).mul(255).to('uint8');
    const pixels = ht.concat([hue, opacity], 2);
    const marked = ht.tensor([...NOT_A_NUMBER, 255], { dtype: 'uint8' });
    const image = nans > 0 ? ht.where(cellsWithNaN(matrix, rowStep, columnStep), marked, pixels) : pixels;

    const [goesBelow, goesAbove] = [min < centre, max > centre || min === centre];
    return {
      image: image.toImageData() as ImageData,
      isSampled: offsets.size < tensor.size,
      scale: {
        low: goesBelow ? centre - limit : centre,
        high: goesAbove ? centre + limit : centre,
        colors: [
          ...(goesBelow ? [`rgb(${BELOW})`] : []),
          'transparent',
          ...(goesAbove ? [`rgb(${ABOVE})`] : []),
        ],
      },
      nanColor: nans > 0 ? `rgb(${NOT_A_NUMBER})` : undefined,
    };
  });
}
