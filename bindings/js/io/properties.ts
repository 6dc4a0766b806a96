// The typed values that a GGUF file holds beside its tensors.
import type { StorageOf, TypedArray } from '../core/arrays.js';

/** The types of the numbers in a property. */
export type PropertyDType =
  'uint8' | 'int8' | 'uint16' | 'int16' | 'uint32' | 'int32' | 'uint64' | 'int64' | 'float32' | 'float64';

/** A value of a GGUF file with its type there, such as `{ type: 'uint32', value: 30 }`. */
export type FileProperty =
  | { readonly type: Exclude<PropertyDType, 'uint64' | 'int64'>; readonly value: number }
  | { readonly type: 'uint64' | 'int64'; readonly value: bigint }
  | { readonly type: 'bool'; readonly value: boolean }
  | { readonly type: 'string'; readonly value: string }
  | { [D in PropertyDType]: { readonly type: `${D}[]`; readonly value: StorageOf<D> } }[PropertyDType]
  | { readonly type: 'bool[]'; readonly value: readonly boolean[] }
  | { readonly type: 'string[]'; readonly value: readonly string[] }
  | { readonly type: 'array[]'; readonly value: readonly FileProperty[] };

/**
 * A property to write. A bare integer is `uint32`, or `int32` if it is negative or in an array, and another number
 * is `float32`. A bare bigint is `uint64`, or `int64` in the same cases. For any other type, give `{ type, value }`.
 */
export type PropertyLike =
  | FileProperty
  | { readonly type: PropertyDType; readonly value: number | bigint }
  | { readonly type: `${PropertyDType}[]`; readonly value: TypedArray | readonly (number | bigint)[] }
  | string
  | boolean
  | number
  | bigint
  | TypedArray
  | readonly string[]
  | readonly boolean[]
  | readonly number[]
  | readonly bigint[];
