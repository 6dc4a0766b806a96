// Compiled by dtypes.test.js, and never run.
import * as ht from 'halftensor';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

/** `typeOf(x).is<T>(true)` compiles only if the type of `x` is exactly `T`. */
declare function typeOf<Actual>(value: Actual): { is<Expected>(same: Same<Actual, Expected>): void };

const half = ht.TFloat16.vectorOf(1, 2);
typeOf(half).is<ht.Tensor<'float16'>>(true);
typeOf(half.transpose().get(0).fill(1).ensureShape([])).is<ht.TFloat16>(true);
typeOf(half.to('bfloat16')).is<ht.TBfloat16>(true);
typeOf(half.view()).is<Uint16Array>(true);
typeOf(half.toTypedArray()).is<Float32Array>(true);
typeOf(ht.scope(() => ({ half })).half).is<ht.TFloat16>(true);
typeOf(ht.TFloat16.dataType).is<'float16'>(true);
typeOf(ht.TInt64.scalarOf(1).item()).is<bigint>(true);
typeOf(ht.TBool.tensorOf([1, 1], [[true]]).getObject(0, 0)).is<boolean>(true);
typeOf(ht.TString.vectorOf('a').item()).is<string>(true);
ht.TFloat32.tensorOf(new ht.PartialTensorShape([2]), (tensor) => typeOf(tensor).is<ht.TFloat32>(true));

const snapshot = ht.JTensor.create(ht.TInt32.tensorOf(half));
typeOf(snapshot.value()).is<Int32Array>(true);
typeOf(snapshot.toTensor()).is<ht.TInt32>(true);

const pointer = new ht.TfLiteBFloat16(half.pointer()).position(1).getPointer(0);
typeOf(pointer.asTensor()).is<ht.TBfloat16>(true);
typeOf(pointer.asBuffer()).is<Uint16Array>(true);

using loaded = await ht.loadTensor('model.safetensors');
if (loaded instanceof ht.TFloat16) typeOf(loaded.flip()).is<ht.TFloat16>(true);
else typeOf(loaded).is<ht.Tensor>(true);

// @ts-expect-error A float16 tensor is not a float32 one.
export const single: ht.TFloat32 = half;
// @ts-expect-error Text is not a float16 value.
ht.TFloat16.scalarOf('1');
// @ts-expect-error The check itself can fail.
typeOf(half).is<ht.Tensor>(true);
