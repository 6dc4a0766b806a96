import { limitArguments, refuseSurplus } from '../core/arity.js';
import { refuse } from '../core/checks.js';
import { type ShapeLike, readShape } from '../core/partial-shape.js';
import { scope } from '../lifetime/scope.js';
import { reshape } from '../tensor/native.generated.js';
import type { Tensor } from '../tensor/tensor.js';
import * as native from './native.generated.js';
import { Adoption, Pointer, lendElements, nativePointer, openPointer } from './pointer.js';

const ELEMENT_BYTES = 2;

/** A pointer whose elements are bfloat16 values, after the TensorFlow Lite struct in JavaCPP's presets. */
export class TfLiteBFloat16 extends Pointer {
  /** That many zeroed elements, by default one; or an alias of a pointer, with the cursor rescaled to elements. */
  constructor(source: number | Pointer | null = 1) {
    refuseSurplus('TfLiteBFloat16', arguments, 1);
    super(openPointer('TfLiteBFloat16', source, ELEMENT_BYTES) as never);
  }

  /** The 16 bits at the position, unsigned. With an argument, sets them and returns this pointer. */
  data(): number;
  data(bits: number): this;
  data(bits?: number): number | this {
    const op = 'data';
    const handle = nativePointer(op, this);
    if (bits === undefined) return native.read(op, handle, 'uint16');
    if (!Number.isInteger(bits) || bits < 0 || bits > 0xffff) {
      refuse(op, 'the bits', 'an integer from 0 to 65535; value() takes a number', bits);
    }
    native.write(op, handle, 'uint16', bits);
    return this;
  }

  /** The number at the position. With an argument, stores it, rounded once to nearest even, and returns this pointer. */
  value(): number;
  value(value: number): this;
  value(value?: number): number | this {
    const op = 'value';
    const handle = nativePointer(op, this);
    if (value === undefined) return native.read(op, handle, 'bfloat16');
    if (typeof value !== 'number') refuse(op, 'the value', 'a number', value);
    native.write(op, handle, 'bfloat16', value);
    return this;
  }

  /** An alias whose address is `offset` elements on. Limit and capacity shrink by as much; the position carries over. */
  override getPointer(offset = 0): TfLiteBFloat16 {
    const op = 'getPointer';
    const handle = native.offsetBy(op, nativePointer(op, this), offset);
    return new TfLiteBFloat16(new Adoption(handle, ELEMENT_BYTES) as never);
  }

  /** The bits from the position to the limit, in place, under the rules of `Tensor.view`. */
  override asBuffer(): Uint16Array {
    return lendElements<Uint16Array>('asBuffer', this, Uint16Array);
  }

  /** A tensor on the elements from the position to the limit, with no copy. A `shape` must hold exactly those. */
  asTensor(shape: ShapeLike = [-1]): Tensor<'bfloat16'> {
    const op = 'asTensor';
    const sizes = readShape(op, shape);
    return scope(() => reshape(op, native.asTensor(op, nativePointer(op, this), 'bfloat16'), sizes));
  }

  /** @internal */
  override get [Symbol.toStringTag](): string {
    return 'TfLiteBFloat16';
  }
}

limitArguments(TfLiteBFloat16.prototype, { getPointer: 1, asTensor: 1 });
