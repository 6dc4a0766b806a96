// Weights are built into the model, which lets it pack them beforehand. Other operands are fed, as they must be.
import { ELEMENT_TYPES, onnxModel } from '../../support/onnx-model.js';

const OPERATORS = {
  exp: 'Exp',
  sum: 'ReduceSum',
  softmax: 'Softmax',
  transpose: 'Transpose',
  add: 'Add',
  matmul: 'MatMul',
};

export const windowAttributes = ({ size, stride, padding, groups }) => ({
  kernel_shape: [size, size],
  strides: [stride, stride],
  pads: Array(4).fill(padding),
  ...(groups && { group: groups }),
});

/** Gives a function that makes a way from a model's nodes and inputs. */
export async function modelRunner(modules) {
  const ort = await import('onnxruntime-web');
  ort.env.wasm.numThreads = 1;
  if (modules) ort.env.wasm.wasmPaths = `${modules}onnxruntime-web/dist/`;

  return async (nodes, operands, outputType = 'float32') => {
    const inputs = operands.map((operand) => ({ dtype: 'float32', ...operand }));
    const session = await ort.InferenceSession.create(onnxModel(nodes, inputs, outputType), {
      executionProviders: ['wasm'],
    });
    const fed = inputs.filter(({ isWeight }) => !isWeight);
    const feeds = Object.fromEntries(
      fed.map(({ name, dtype, data, shape }) => [name, new ort.Tensor(dtype, data, shape)]),
    );
    return {
      run: () => session.run(feeds),
      read: ({ out: { data } }) => (outputType === 'float16' ? new Uint16Array(data.buffer) : data),
      close: () => session.release(),
    };
  };
}

export function onnxruntime(wayOfModel) {
  function way(operator, operands, attributes, outputType) {
    const inputs = operands.map((operand, index) => ({ name: `in${index}`, ...operand }));
    return wayOfModel([{ operator, inputs: inputs.map(({ name }) => name), attributes }], inputs, outputType);
  }

  const fed = ({ values, shape }) => ({ data: values(), shape });

  async function product(x, { values, transposed, shape }) {
    const rows = x.values().length / shape[1];
    const inOut = { data: transposed(), shape: shape.toReversed(), isWeight: true };
    const ways = [await way('MatMul', [{ data: x.values(), shape: [rows, shape[1]] }, inOut])];
    if (rows > 1) return ways;
    return [
      ...ways,
      await way('MatMul', [
        { data: values(), shape, isWeight: true },
        { data: x.values(), shape: [shape[1], 1] },
      ]),
    ];
  }

  const builtIn = (operand) => ({ ...fed(operand), isWeight: true });

  return async ({ op, to, settings }, operands) => {
    const [a, b] = operands;
    if (op === 'conv')
      return [await way('Conv', [fed(a), ...operands.slice(1).map(builtIn)], windowAttributes(settings))];
    if (op === 'maxPool') return [await way('MaxPool', [fed(a)], windowAttributes(settings))];
    if (op === 'rfft')
      return [await way('DFT', [{ data: a.values(), shape: [...a.shape, 1] }], { axis: 1, onesided: 1 })];
    if (op === 'search') return product(b, a);
    if (op === 'linear') return product(a, b);
    if (op !== 'convert') return [await way(OPERATORS[op], operands.map(fed))];
    // Its JavaScript API has no bfloat16.
    if (!(a.dtype in ELEMENT_TYPES && to in ELEMENT_TYPES)) return [];
    const halves = () => ({
      dtype: 'float16',
      shape: a.shape,
      data: new (globalThis.Float16Array ?? Uint16Array)(a.bits().buffer),
    });
    return [await way('Cast', [to === 'float16' ? fed(a) : halves()], { to: ELEMENT_TYPES[to] }, to)];
  };
}
