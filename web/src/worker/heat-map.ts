import * as ht from 'halftensor';

const [MOST_ROWS, MOST_COLUMNS] = [128, 192];
// Colours saturate at this quantile of the sizes, so that a few outliers do not wash out the rest.
const SATURATION = 0.99;
const NEGATIVE = [70, 82, 232];
const POSITIVE = [232, 84, 54];

export interface HeatMap {
  image: ImageData;
  /** The size of value at which the colour saturates. */
  limit: number;
  isSampled: boolean;
  /** The scale from `-limit` to `limit`, in CSS. */
  colors: string[];
}

/** Paints a tensor as a matrix whose columns are its last axis. Zero and NaN are clear, which suits any theme. */
export function heatMap(tensor: ht.Tensor): HeatMap {
  return ht.scope(() => {
    const matrix = tensor.reshape([-1, tensor.squeeze().shape.at(-1) ?? 1]);
    const [rows, columns] = matrix.shape;
    const steps = [Math.ceil(rows / MOST_ROWS), Math.ceil(columns / MOST_COLUMNS)];
    const values = matrix.slice(`::${steps[0]}`, `::${steps[1]}`, null).to('float64');

    const sizes = ht.where(values.isFinite(), values.abs(), 0).flatten().sort(0);
    const limit = sizes.getFloat(Math.ceil(SATURATION * (sizes.size - 1))) || sizes.getFloat(-1) || 1;
    const hue = ht.where(values.less(0), ht.tensor(NEGATIVE), ht.tensor(POSITIVE)).to('uint8');
    const opacity = values.abs().div(limit).mul(255).to('uint8');
    return {
      image: ht.concat([hue, opacity], 2).toImageData() as ImageData,
      limit,
      isSampled: values.size < tensor.size,
      colors: [`rgb(${NEGATIVE})`, 'transparent', `rgb(${POSITIVE})`],
    };
  });
}
