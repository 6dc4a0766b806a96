import { refuseSurplus } from '../core/arity.js';
import { dtypeOfArray } from '../core/arrays.js';
import { describe } from '../core/checks.js';
import { byteSize } from '../core/dtypes.js';
import { TensorError } from '../core/errors.js';
import { scope } from '../lifetime/scope.js';
import { fromBytes, full } from '../tensor/create.js';
import { nativeOf, type Tensor } from '../tensor/tensor.js';
import { readElements } from '../tensor/transfer.js';

const RGBA = 4;
const OPAQUE = 255;

/** What `fromImageData` takes: an `ImageData`, or anything else with four bytes or four float16 values to a pixel. */
export interface ImageDataLike {
  readonly data: ArrayBufferView;
  readonly width: number;
  readonly height: number;
}

/** What `toImageData` gives. It has the fields of an `ImageData`, and is one where that class exists. */
export interface RgbaImage {
  readonly data: Uint8ClampedArray<ArrayBuffer>;
  readonly width: number;
  readonly height: number;
  readonly colorSpace: 'srgb';
}

/** Copies an image's pixels to a tensor of `[height, width, 4]`: `uint8`, or `float16` for an `rgba-float16` image. */
export function fromImageData<Data extends ArrayBufferView>(
  image: ImageDataLike & { readonly data: Data },
): Tensor<Data extends { readonly [Symbol.toStringTag]: 'Float16Array' } ? 'float16' : 'uint8'>;
export function fromImageData(image: ImageDataLike): Tensor {
  refuseSurplus('fromImageData', arguments, 1);
  const { data, width, height } = Object(image) as ImageDataLike;
  if (!ArrayBuffer.isView(data) || !Number.isInteger(width) || !Number.isInteger(height)) {
    throw new TensorError('ARGUMENT', `fromImageData: needs { data, width, height }, got ${describe(image)}`);
  }
  const dtype = dtypeOfArray(data);
  if (dtype !== 'uint8' && dtype !== 'float16') {
    throw new TensorError(
      'DTYPE',
      `fromImageData: data must be bytes or a Float16Array, got ${describe(data)}`,
    );
  }
  const length = data.byteLength / byteSize(dtype);
  if (width < 0 || height < 0 || length !== width * height * RGBA) {
    throw new TensorError('SHAPE', `fromImageData: ${length} values are not ${width}x${height} RGBA pixels`);
  }
  return fromBytes(data, { shape: [height, width, RGBA], dtype });
}

/** Grey is repeated over red, green and blue by broadcasting. */
function addAlpha(source: Tensor, height: number, width: number, channels: number): Uint8Array {
  return scope(() => {
    const rgba = full([height, width, RGBA], OPAQUE, { dtype: 'uint8' });
    rgba.slice('...', ':3').copyFrom(source.reshape([height, width, channels]));
    return rgba.toBytes();
  });
}

export function toImageData(tensor: Tensor): RgbaImage {
  const op = 'toImageData';
  nativeOf(op, tensor);
  const { dtype, shape, size } = tensor;
  if (dtype !== 'uint8') {
    throw new TensorError(
      'DTYPE',
      `${op}: needs uint8, got ${dtype}; scale it to 0-255 and call to('uint8')`,
    );
  }
  const [height = 0, width = 0, channels = 1] = shape;
  if (size === 0 || shape.length < 2 || shape.length > 3 || ![1, 3, RGBA].includes(channels)) {
    const needed = 'a non-empty [height,width] or [height,width,channels] with 1, 3 or 4 channels';
    throw new TensorError('SHAPE', `${op}: needs ${needed}, got [${shape.join()}]`);
  }
  const bytes =
    channels === RGBA ? readElements(op, tensor, 0, size, dtype) : addAlpha(tensor, height, width, channels);
  const data = new Uint8ClampedArray(bytes.buffer as ArrayBuffer);
  if (typeof ImageData === 'undefined') return { data, width, height, colorSpace: 'srgb' };
  return new ImageData(data, width, height) as RgbaImage;
}
