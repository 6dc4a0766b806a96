// The dtypes of results, as docs/accuracy.md gives them. A dtype that is not known gives one that is not known.
import type { DType, FloatDType, IntegerDType } from '../core/dtypes.js';

/** The dtype that an option asks for, or else the default. The type that a caller expects has no say. */
export type Chosen<Asked extends DType, Default extends DType> = NoInfer<
  [Asked] extends [never] ? Default : Asked
>;

/** The dtype that values have when none is asked for. */
export type DefaultOf<Values> = unknown extends Values
  ? DType
  : [Values] extends [number | Rows<number>]
    ? 'float32'
    : [Values] extends [bigint | Rows<bigint>]
      ? 'int64'
      : [Values] extends [boolean | Rows<boolean>]
        ? 'bool'
        : [Values] extends [string | Rows<string>]
          ? 'string'
          : OfTypedArray<Values>;

/** By its name: a `BigInt64Array` gives `int64`. */
type OfTypedArray<Values> = Values extends { readonly [Symbol.toStringTag]: `${infer Name}Array` }
  ? Lowercase<Name extends `Big${infer Rest}` ? Rest : Name> extends infer D extends DType
    ? D
    : DType
  : DType;

/** Arrays to any depth. */
type Rows<T> = readonly (T | Rows<T>)[];

/** The dtype of a real function's result: integers, bool and float8 give float32. */
export type Real<D extends DType> = DType extends D
  ? DType
  : D extends 'float16' | 'bfloat16' | 'float64'
    ? D
    : 'float32';

/** The dtype of a neural operation's result: floats stay, and the rest give float32. */
export type Floating<D extends DType> = DType extends D ? DType : D extends FloatDType ? D : 'float32';

/** The dtype of a mean and its like. */
export type Statistic<D extends DType> = D extends 'float64' ? D : 'float32';

/** The dtype of a sum or a product. */
export type Total<D extends DType> = DType extends D
  ? DType
  : D extends 'bool'
    ? 'int32'
    : D extends `uint${string}`
      ? 'uint64'
      : D extends IntegerDType
        ? 'int64'
        : Statistic<D>;

/** The dtype of arithmetic on one dtype: float8 gives float32. */
export type Computed<D extends DType> = DType extends D ? DType : D extends FloatDType ? Real<D> : D;

/** For operations that have no meaning in logic. */
export type BoolAsInt8<D extends DType> = DType extends D ? DType : D extends 'bool' ? 'int8' : D;

/** The narrowest integer type that holds all of `D`. */
type IntegerFor<D> = [D] extends ['bool']
  ? 'bool'
  : [D] extends ['bool' | 'uint8']
    ? 'uint8'
    : [D] extends ['bool' | 'int8']
      ? 'int8'
      : [D] extends ['bool' | 'uint8' | 'uint16']
        ? 'uint16'
        : [D] extends ['bool' | 'uint8' | 'int8' | 'int16']
          ? 'int16'
          : [D] extends ['bool' | 'uint8' | 'uint16' | 'uint32']
            ? 'uint32'
            : [Extract<D, 'uint32' | 'uint64' | 'int64'>] extends [never]
              ? 'int32'
              : 'uint64' extends D
                ? 'uint64'
                : 'int64';

/** The promoted dtype of two floats. */
type OfFloats<A extends DType, B> = [B] extends [A]
  ? Real<A>
  : 'float64' extends A | B
    ? 'float64'
    : 'float32';

/** The promoted dtype of two tensors. */
type OfTensors<A extends DType, B extends DType> = A extends FloatDType
  ? B extends FloatDType
    ? OfFloats<A, B>
    : Real<A>
  : B extends FloatDType
    ? Real<B>
    : IntegerFor<A | B>;

/** Beside integers, a `number` may be whole or a fraction. Only a literal tells which. */
type WithScalar<D extends DType, S> = D extends FloatDType
  ? Real<D>
  : S extends number
    ? number extends S
      ? (D extends 'bool' ? 'int32' : D) | 'float32'
      : `${S}` extends `${bigint}`
        ? D extends 'bool'
          ? 'int32'
          : D
        : 'float32'
    : [D, S] extends ['bool', bigint]
      ? 'int64'
      : D;

/** The dtype of arithmetic with a tensor, a scalar or an array. */
export type Promoted<D extends DType, Other> = DType extends D
  ? DType
  : Other extends { readonly dtype: infer B extends DType }
    ? DType extends B
      ? DType
      : OfTensors<D, B>
    : Other extends Rows<number>
      ? WithScalar<D, number>
      : Other extends object
        ? DType extends DefaultOf<Other>
          ? DType
          : OfTensors<D, DefaultOf<Other>>
        : WithScalar<D, Other>;

/** The dtype of a tensor, or of an array by itself. */
export type DTypeOf<T> = T extends { readonly dtype: infer D extends DType } ? D : DefaultOf<T>;

/** The dtype of arithmetic on all of a list. Of several dtypes in a list of any length, only a run tells which it is. */
export type PromotedAll<List extends readonly unknown[]> = List extends readonly [
  infer First extends Rows<number>,
  ...infer Others extends readonly [unknown, ...unknown[]],
]
  ? Promoted<PromotedAll<Others>, First>
  : List extends readonly [...infer Rest extends readonly [unknown, ...unknown[]], infer Last]
    ? Promoted<PromotedAll<Rest>, Last>
    : Promoted<DTypeOf<List[number]>, { dtype: DTypeOf<List[number]> }>;

/** The dtype of linear algebra on one operand or two. */
export type Solved<A, B = A> =
  Statistic<DTypeOf<A>> extends infer D ? (D extends 'float64' ? D : Statistic<DTypeOf<B>>) : never;

/** The dtype that holds the elements of both: equal dtypes stay. */
type Common<A extends DType, B extends DType> = DType extends A | B
  ? DType
  : A extends unknown
    ? B extends A
      ? A
      : OfTensors<A, B>
    : never;

/** The dtype of `concat` and `stack`. Of several, only a run tells which it is. */
export type Joined<D extends DType> = Common<D, D>;

/** The dtype of a choice between two operands. */
export type Selected<A, B> = A extends { readonly dtype: infer D extends DType }
  ? B extends { readonly dtype: infer Other extends DType }
    ? Common<D, Other>
    : Promoted<D, B>
  : B extends { readonly dtype: infer D extends DType }
    ? Promoted<D, A>
    : OfTensors<DefaultOf<A>, DefaultOf<B>>;

/** The dtypes in a file whose floats are converted as they load. */
export type Loaded<D extends DType> = NoInfer<DType extends D ? DType : D | Exclude<DType, FloatDType>>;
