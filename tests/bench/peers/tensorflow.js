export async function tensorflow(modules) {
  const tf = await import('@tensorflow/tfjs-core');
  const wasm = await import('@tensorflow/tfjs-backend-wasm');
  if (modules) wasm.setWasmPaths(`${modules}@tensorflow/tfjs-backend-wasm/dist/`);
  tf.env().set('WASM_HAS_MULTITHREAD_SUPPORT', false);
  if (!(await tf.setBackend('wasm'))) throw new Error('TensorFlow.js has no wasm backend');

  return ({ op }, operands) => {
    const made = [];
    const keep = (values, shape) => made[made.push(tf.tensor(values, shape)) - 1];
    const asGiven = ({ values, shape }) => keep(values(), shape);
    const transposed = ({ transposed, shape }) => keep(transposed(), shape.toReversed());
    const product = (x, weight) => {
      const left = keep(x.values(), [x.values().length / weight.shape[1], weight.shape[1]]);
      const [inOut, outIn] = [transposed(weight), asGiven(weight)];
      const column = left.shape[0] === 1 && keep(x.values(), [weight.shape[1], 1]);
      return [
        () => tf.matMul(left, inOut),
        column ? () => tf.matMul(outIn, column) : () => tf.matMul(left, outIn, false, true),
      ];
    };
    const plain = () => {
      const tensors = operands.map(asGiven);
      const call = tf[op === 'matmul' ? 'matMul' : op];
      return [() => call(...tensors)];
    };
    const runs =
      op === 'search' ? product(operands[1], operands[0]) : op === 'linear' ? product(...operands) : plain();
    return runs.map((run) => ({
      run,
      read: (result) => result.dataSync(),
      free: (result) => result.dispose(),
      close: () => tf.dispose(made),
    }));
  };
}

export async function startTensorflow() {
  const tf = await import('@tensorflow/tfjs-core');
  await import('@tensorflow/tfjs-backend-wasm');
  await tf.setBackend('wasm');
  return tf.add(tf.tensor([1, 2]), 1).arraySync();
}
