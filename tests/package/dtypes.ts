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

export const total: number = ht.tensor([1, 2]).sum().item();
export const average: number = loaded.mean().item();
typeOf(half.sum(0, { dtype: 'float64' })).is<ht.TFloat64>(true);
typeOf(half.sum({ keepDims: true })).is<ht.TFloat32>(true);
typeOf(half.add(1, { out: ht.zeros([2]) })).is<ht.TFloat32>(true);
typeOf(ht.concat([half, half])).is<ht.TFloat16>(true);
typeOf(ht.concat([half, half.to('bfloat16')]).dtype).is<'float16' | 'bfloat16' | 'float32'>(true);
typeOf(half.to('int8').mul(total).dtype).is<'int8' | 'float32'>(true);
typeOf(half.matmul(loaded)).is<ht.Tensor>(true);
typeOf(ht.tensor(JSON.parse('[]'))).is<ht.Tensor>(true);
using best = half.topK(1);
typeOf(best.values).is<ht.TFloat16>(true);
using factors = ht.linalg.qr([[1, 2]]);
typeOf(factors.q).is<ht.TFloat32>(true);
typeOf(ht.randint(0, 2, [1], { dtype: 'uint8' })).is<ht.Tensor<'uint8'>>(true);
typeOf(ht.permutation(3).oneHot(3)).is<ht.TFloat32>(true);
typeOf(ht.meshgrid(half, [1], { indexing: 'ij' })[1]).is<ht.TFloat32>(true);
typeOf(half.select([true, false]).sum({ skipNaN: true })).is<ht.TFloat32>(true);
await ht.load('model.safetensors', { names: (name) => name.endsWith('.bias') });
const weights = await ht.load('model.safetensors', { dtype: 'float16' });
typeOf(weights.get('w')!.dtype).is<'float16' | ht.IntegerDType | 'bool' | 'string'>(true);
weights.set('more', ht.zeros([1])) satisfies ht.TensorMap;
typeOf(await ht.load('model.safetensors')).is<ht.TensorMap>(true);
const packed = await ht.load('model.gguf', { quantize: 'keep', dtype: 'float16' });
typeOf(packed.get('w')!).is<ht.QuantizedTensor | NonNullable<ReturnType<typeof weights.get>>>(true);
typeOf(await ht.loadTensor('a.npy', { quantize: 'q4_0', dtype: 'float16' })).is<
  ht.TFloat16 | ht.QuantizedTensor
>(true);
const file = await ht.open('model.gguf');
typeOf(await file.read('w', { dtype: 'float16' })).is<ht.TFloat16>(true);
typeOf(await file.read('w', { quantize: 'keep' })).is<ht.Tensor | ht.QuantizedTensor>(true);
const tokens = file.properties.get('tokens');
if (tokens?.type === 'string[]') typeOf(tokens.value).is<readonly string[]>(true);
await ht.save('copy.gguf', packed, { properties: packed.properties });
await ht.toBlob({ half }, { properties: { a: 1, b: ['c'], d: { type: 'float32[]', value: [1] } } });
// What programs that know nothing of blocks derive from these calls stays as it was.
declare const derived: [Awaited<ReturnType<typeof ht.loadTensor>>, Awaited<ReturnType<typeof ht.load>>];
derived satisfies [ht.Tensor, Map<string, ht.Tensor>];
declare const untyped: ReturnType<typeof JSON.parse>;
(await ht.load('a.npz', untyped)) satisfies Map<string, ht.Tensor>;
(await ht.loadTensor('a.npy', untyped)) satisfies ht.Tensor;
(await file.read('w', untyped)) satisfies ht.Tensor;
declare const named: ht.NamedTensors;
named satisfies ht.Tensor | ReadonlyMap<string, ht.Tensor> | Readonly<Record<string, ht.Tensor>>;
// A type argument states what the compiler cannot know.
typeOf(loaded.matmul<'float32'>(loaded)).is<ht.TFloat32>(true);

// @ts-expect-error The type that is expected does not choose the dtype.
export const mean: ht.TInt64 = half.mean();
// @ts-expect-error Nor here.
export const product: ht.TInt64 = half.matmul(half);
// @ts-expect-error Nor here.
export const stored: ht.TInt64 = await ht.loadTensor('model.safetensors');
// @ts-expect-error Nor here.
export const blank: ht.TInt64 = ht.zeros([1]);
// @ts-expect-error It may be a QuantizedTensor.
export const plain: ht.Tensor = await file.read('w', { quantize: 'keep' });
// @ts-expect-error No call encodes this format.
await ht.load('model.gguf', { quantize: 'q5_k' });
// @ts-expect-error A float16 tensor is not a float32 one.
export const single: ht.TFloat32 = half;
// @ts-expect-error Text is not a float16 value.
ht.TFloat16.scalarOf('1');
// @ts-expect-error The check itself can fail.
typeOf(half).is<ht.Tensor>(true);
