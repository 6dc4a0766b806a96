// Calls the rows of src/ops/elementwise_table.cpp by name.
import type { DType } from '../core/dtypes.js';
import { core, readText } from '../core/native.js';
import { type Tensor, adopt, nativeOf, passOperand } from './tensor.js';

let rows: Map<string, number> | undefined;

function readTables(op: string): Map<string, number> {
  const { unaryName, binaryName } = core(op);
  const found = new Map<string, number>();
  for (const nameAt of [unaryName, binaryName]) {
    for (let row = 0; nameAt(row) !== 0; row++) found.set(readText(nameAt(row)), row);
  }
  return found;
}

function rowOf(name: string): number {
  return (rows ??= readTables(name)).get(name)!;
}

export function unary<D extends DType>(op: string, x: Tensor, row = op): Tensor<D> {
  return adopt(op, nativeOf(op, x).unary(rowOf(row)));
}

export function binary<D extends DType>(op: string, a: Tensor, b: unknown): Tensor<D> {
  return adopt(op, nativeOf(op, a).binary(rowOf(op), passOperand(op, b, 'the other operand')));
}
