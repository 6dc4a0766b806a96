// Carries out one step of a conversion, a piece at a time.
import { BLOCK_FORMATS, type QuantizeFormat } from '../core/blocks.generated.js';
import { byteSize, type DType } from '../core/dtypes.js';
import { elementCount } from '../core/sizes.js';
import { readStrings } from '../io/decode.js';
import type { OutgoingTensor, StoredTensor } from '../io/formats/container.js';
import { blockRuns } from '../io/quantize.js';
import { select, wholeUnits } from '../io/selection.js';
import type { Task } from '../io/task.js';
import { allocateQuantized } from '../tensor/quantized.js';
import { storageBytes, toStringBytes } from '../tensor/transfer.js';
import { ValueLosses } from './losses.js';
import { rowMajorPieces } from './pieces.js';
import type { Step } from './plan.js';

function quantized(stored: StoredTensor, format: QuantizeFormat, task: Task): OutgoingTensor {
  const { name, shape } = stored;
  const { values, bytes } = BLOCK_FORMATS[format];
  return {
    name,
    shape,
    typeName: format,
    numBytes: (elementCount(shape) / values) * bytes,
    async *chunks() {
      for await (const run of blockRuns({ ...select(stored, task), format }, task)) {
        const blocks = allocateQuantized(task.op, format, [run.count * values]);
        try {
          run.writeTo(blocks, 0);
          yield blocks.toBytes();
        } finally {
          blocks.dispose();
        }
      }
    },
  };
}

function converted(
  stored: StoredTensor,
  to: DType,
  saturate: boolean,
  lost: ValueLosses,
  task: Task,
): OutgoingTensor {
  const { name, shape } = stored;
  return {
    name,
    shape,
    typeName: to,
    numBytes: elementCount(shape) * byteSize(to),
    async *chunks() {
      for await (const piece of rowMajorPieces(select(stored, task), task)) {
        const changes = to !== piece.dtype;
        const result = piece.to(to, { saturate: saturate && changes });
        try {
          if (changes) lost.add(piece, result);
          yield storageBytes(task.op, result);
        } finally {
          result.dispose();
        }
      }
    },
  };
}

/** What the values lose on the way is counted in a new item of `losses`. */
export async function outgoing(
  { stored, dtype, quantize }: Step,
  saturate: boolean,
  losses: ValueLosses[],
  task: Task,
): Promise<OutgoingTensor> {
  const { name, shape, typeName, input, offset, numBytes, dtype: from } = stored;
  if (quantize) return quantized(stored, quantize, task);
  if (from === 'string') {
    const tensor = await readStrings(select(stored, task), task);
    const strings = toStringBytes(task.op, tensor);
    tensor.dispose();
    return { name, shape, typeName: from, strings };
  }
  if (stored.format && !dtype) {
    return { name, shape, typeName, numBytes, chunks: () => wholeUnits(select(stored, task), task) };
  }
  const to = dtype ?? from;
  if (!to || (to === typeName && from !== 'bool' && !stored.fortran && !stored.bigEndian)) {
    return { name, shape, typeName, numBytes, chunks: () => input.chunks(offset, offset + numBytes, task) };
  }
  const lost = new ValueLosses(name, to, saturate);
  losses.push(lost);
  return converted(stored, to, saturate, lost, task);
}
