// Pieces that the networks share.
import { QuantizedTensor, type Tensor } from '../index.js';
import type { Checkpoint, Matrix, Slot } from './files/checkpoint.js';

export type Transform = (x: Tensor) => Tensor;

const exactGelu: Transform = (x) => x.gelu();
const tanhGelu: Transform = (x) => x.gelu({ approximate: true });
const silu: Transform = (x) => x.silu();

/** By their names in transformers. */
export const ACTIVATIONS: Readonly<Record<string, Transform>> = {
  gelu: exactGelu,
  gelu_python: exactGelu,
  gelu_new: tanhGelu,
  gelu_fast: tanhGelu,
  gelu_pytorch_tanh: tanhGelu,
  relu: (x) => x.relu(),
  silu,
  swish: silu,
};

interface DenseOptions {
  bias?: boolean;
  /** For a head, whose few weights are not worth narrowing. */
  precise?: boolean;
}

export function dense(
  checkpoint: Checkpoint,
  name: string,
  shape: readonly [outputs: number, inputs: number],
  { bias = true, precise = false }: DenseOptions = {},
): Transform {
  const weight = checkpoint[precise ? 'floats' : 'matrix'](`${name}.weight`, shape);
  const offsets = bias ? checkpoint.floats(`${name}.bias`, [shape[0]]) : undefined;
  return (x) => x.linear(weight.value, offsets?.value);
}

export function layerNorm(checkpoint: Checkpoint, name: string, size: number, eps: number): Transform {
  const [weight, bias] = ['weight', 'bias'].map((part) => checkpoint.floats(`${name}.${part}`, [size]));
  const options = { eps };
  return (x) => x.layerNorm(weight.value, bias.value, options);
}

export function rmsNorm(checkpoint: Checkpoint, name: string, size: number, eps: number): Transform {
  const weight = checkpoint.floats(`${name}.weight`, [size]);
  const options = { eps };
  return (x) => x.rmsNorm(weight.value, options);
}

/** Rows of a table, as float32. */
export function lookUp(table: Slot<Matrix>, ids: readonly number[]): Tensor {
  const rows = table.value;
  return rows instanceof QuantizedTensor ? rows.take(ids, 0) : rows.take(ids, 0).to('float32');
}

/** A view of `[tokens, heads · size]` as `[1, heads, tokens, size]`. One token, as in generating, needs no swap. */
export function splitHeads(x: Tensor, tokens: number, size: number): Tensor {
  return tokens === 1 ? x.reshape([1, -1, 1, size]) : x.reshape([1, tokens, -1, size]).swapAxes(1, 2);
}

export function joinHeads(x: Tensor, tokens: number): Tensor {
  return (tokens === 1 ? x : x.swapAxes(1, 2)).reshape([tokens, -1]);
}
