// Tensors from JavaScript's own values: scalars, nested arrays and typed arrays.
import { bytesOf, dtypeOfArray, newBytes, refuseAmbiguousBits } from '../core/arrays.js';
import { describe } from '../core/checks.js';
import { MAX_RANK } from '../core/constants.generated.js';
import { type DType, byteSize, isFloat, isMorePrecise } from '../core/dtypes.js';
import { TensorError } from '../core/errors.js';
import { checkElementCount } from '../core/partial-shape.js';
import { elementCount } from '../core/sizes.js';
import * as native from './native.generated.js';
import { type Tensor, isTensor } from './tensor.js';
import { arrayCount, build, checkItemCount, fromStringBytes, writeElements } from './transfer.js';

/** Flattened values. The numbers' array has a 0 where one of the others belongs. */
interface Leaves {
  numbers: Float64Array;
  bigints: [position: number, value: bigint][];
  strings: string[];
  /** The dtype that each leaf would have alone. */
  dtypes: Set<DType>;
  /** All are numbers, and in no typed array. */
  arePlain: boolean;
}

/** Chooses the dtype of plain numbers. */
type TypeOfNumbers = (numbers: Float64Array) => DType;

/** Whether it is an array or a typed array. */
export function isRow(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || dtypeOfArray(value) !== undefined;
}

function shapeOfFirstItems(op: string, values: unknown): number[] {
  const shape = [];
  for (let level = values; isRow(level); level = level[0]) {
    if (shape.push(level.length) > MAX_RANK) {
      throw new TensorError('SHAPE', `${op}: the arrays are nested deeper than the limit of ${MAX_RANK}`);
    }
  }
  return shape;
}

function refuseLeaf(op: string, value: unknown): never {
  const hint = isTensor(value) ? '; use clone(), to() or stack()' : bytesOf(value) ? '; use fromBytes()' : '';
  throw new TensorError(
    'ARGUMENT',
    `${op}: needs numbers, bigints, booleans or strings, got ${describe(value)}${hint}`,
  );
}

function flatten(op: string, values: unknown, shape: readonly number[], count: number): Leaves {
  const leaves: Leaves = {
    numbers: new Float64Array(newBytes(op, 8 * count).buffer),
    bigints: [],
    strings: [],
    dtypes: new Set(),
    arePlain: false,
  };
  let position = 0;
  let sawNumber = false;

  function refuseRagged(value: unknown, axis: number): never {
    const got = isRow(value) ? `an array of ${value.length}` : describe(value);
    throw new TensorError(
      'SHAPE',
      `${op}: the arrays are ragged: the first items have shape [${shape}], but at depth ${axis} is ${got}`,
    );
  }

  function visitOther(value: unknown, rowType: DType | undefined): void {
    if (typeof value === 'boolean') leaves.numbers[position] = Number(value);
    else if (typeof value === 'bigint') leaves.bigints.push([position, value]);
    else if (typeof value === 'string') leaves.strings.push(value);
    else if (isRow(value)) refuseRagged(value, shape.length);
    else refuseLeaf(op, value);
    leaves.dtypes.add(
      rowType ?? (typeof value === 'boolean' ? 'bool' : typeof value === 'bigint' ? 'int64' : 'string'),
    );
  }

  function visit(row: unknown, axis: number): void {
    const length = shape[axis] ?? 1;
    if (!isRow(row) || row.length !== length) refuseRagged(row, axis);
    const rowType = dtypeOfArray(row);
    if (rowType) leaves.dtypes.add(rowType);
    for (let i = 0; i < length; i++) {
      const item = row[i];
      if (axis < shape.length - 1) {
        visit(item, axis + 1);
      } else if (typeof item === 'number') {
        leaves.numbers[position++] = item;
        sawNumber ||= !rowType;
      } else {
        visitOther(item, rowType);
        position++;
      }
    }
  }

  visit(shape.length === 0 ? [values] : values, 0);
  leaves.arePlain = leaves.dtypes.size === 0;
  if (sawNumber) leaves.dtypes.add('float32');
  return leaves;
}

function defaultType(dtypes: Set<DType>): DType {
  if (dtypes.size > 1) dtypes.delete('bool');
  if (dtypes.size === 1) return [...dtypes][0];
  // float32 would round what the wider types hold.
  return [...dtypes].some((dtype) => isMorePrecise(dtype, 'float32')) ? 'float64' : 'float32';
}

/** JavaScript compares a bigint with a number exactly. */
const isExactNumber = (value: bigint) => value <= Number(value) && value >= Number(value);

function fromNested(
  op: string,
  values: unknown,
  asked: readonly number[] | undefined,
  askedType: DType | undefined,
  typeOfNumbers?: TypeOfNumbers,
): Tensor {
  const nesting = shapeOfFirstItems(op, values);
  const count = elementCount(nesting);
  const shape = asked ?? nesting;
  checkElementCount(op, shape, count);
  // Arrays that share their rows can stand for more values than any heap holds.
  checkItemCount(op, count + arrayCount(nesting), nesting);

  const { numbers, bigints, strings, dtypes, arePlain } = flatten(op, values, nesting, count);
  if (arePlain) askedType ??= typeOfNumbers?.(numbers);
  const dtype = askedType ?? (strings.length > 0 ? 'string' : defaultType(dtypes));
  if (strings.length !== (dtype === 'string' ? count : 0)) {
    const problem =
      strings.length > 0 && strings.length < count
        ? 'strings and numbers cannot mix'
        : `${dtype} cannot hold ${strings.length > 0 ? 'strings' : 'numbers'}`;
    throw new TensorError('DTYPE', `${op}: ${problem}`);
  }
  if (dtype === 'string') {
    const encoder = new TextEncoder();
    return fromStringBytes(
      op,
      strings.map((text) => encoder.encode(text)),
      shape,
    );
  }
  const rounded = !askedType && isFloat(dtype) && bigints.find(([, value]) => !isExactNumber(value));
  if (rounded) {
    throw new TensorError(
      'DTYPE',
      `${op}: these mixed values give ${dtype}, which would round ${rounded[1]}n; choose one with { dtype }`,
    );
  }
  if (dtypes.has('uint16')) refuseAmbiguousBits(op, 'uint16', dtype, 'fromBytes()');
  return build(op, dtype, shape, (target) => {
    writeElements(op, target, 0, bytesOf(numbers)!, 'float64', { asNumbers: true });
    for (const [position, value] of bigints) native.setAt(op, target, position, value);
  });
}

/** A typed array, or a list of them that agree in type and length, as embeddings come. Nothing for the rest. */
function typedRows(values: unknown): { from: DType; rows: Uint8Array[]; nesting: number[] } | undefined {
  const isList = Array.isArray(values);
  const from = dtypeOfArray(isList ? values[0] : values);
  if (!from) return undefined;
  const arrays: unknown[] = [];
  for (const array of isList ? values : [values]) {
    if (dtypeOfArray(array) !== from) return undefined;
    arrays.push(array);
  }
  const rows = arrays.map((array) => bytesOf(array)!);
  if (rows.length === 0 || rows.some(({ length }) => length !== rows[0].length)) return undefined;
  const length = rows[0].length / byteSize(from);
  return { from, rows, nesting: isList ? [rows.length, length] : [length] };
}

export function fromValues(
  op: string,
  values: unknown,
  shape?: readonly number[],
  dtype?: DType,
  typeOfNumbers?: TypeOfNumbers,
): Tensor {
  const typed = typedRows(values);
  if (!typed) return fromNested(op, values, shape, dtype, typeOfNumbers);

  const { from, rows, nesting } = typed;
  if (dtype === 'string') throw new TensorError('DTYPE', `${op}: string cannot hold numbers`);
  refuseAmbiguousBits(op, from, dtype ?? from, 'fromBytes()');
  const length = nesting.at(-1)!;
  checkElementCount(op, shape ?? nesting, rows.length * length);
  return build(op, dtype ?? from, shape ?? nesting, (target) =>
    rows.forEach((bytes, row) => writeElements(op, target, row * length, bytes, from)),
  );
}
