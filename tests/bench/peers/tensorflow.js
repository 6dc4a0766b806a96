export async function tensorflow(modules) {
  const tf = await import('@tensorflow/tfjs-core');
  const wasm = await import('@tensorflow/tfjs-backend-wasm');
  if (modules) wasm.setWasmPaths(`${modules}@tensorflow/tfjs-backend-wasm/dist/`);
  tf.env().set('WASM_HAS_MULTITHREAD_SUPPORT', false);
  if (!(await tf.setBackend('wasm'))) throw new Error('TensorFlow.js has no wasm backend');

  return ({ op, settings }, operands) => {
    // Its WebAssembly backend has no Fourier transform.
    if (op === 'rfft') return [];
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
    // Channels come last. They are moved before the timing, and back after it.
    const permuted = (operand, axes) => made[made.push(tf.transpose(asGiven(operand), axes)) - 1];
    const windowed = () => {
      const { size, stride: strides, padding: pad, groups } = settings;
      const x = permuted(operands[0], [0, 2, 3, 1]);
      if (op === 'maxPool') return [() => tf.maxPool(x, size, strides, pad)];
      const [filter, bias] = [
        permuted(operands[1], groups > 1 ? [2, 3, 0, 1] : [2, 3, 1, 0]),
        asGiven(operands[2]),
      ];
      return [() => tf.fused[groups > 1 ? 'depthwiseConv2d' : 'conv2d']({ x, filter, bias, strides, pad })];
    };
    const special = { search: () => product(operands[1], operands[0]), linear: () => product(...operands) };
    const runs = (settings ? windowed : (special[op] ?? plain))();
    return runs.map((run) => ({
      run,
      read: (result) => tf.tidy(() => (settings ? tf.transpose(result, [0, 3, 1, 2]) : result).dataSync()),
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
