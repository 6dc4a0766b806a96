export async function jax() {
  // It starts a thread for each core if it finds this class, and breaks on the one that onnxruntime-web sets in Node.
  Object.defineProperty(globalThis, 'Worker', { get: () => undefined, set() {} });
  const { defaultDevice, init, jit, nn, numpy: np } = await import('@jax-js/jax');
  await init('wasm');
  defaultDevice('wasm');

  const calls = {
    matmul: np.matmul,
    exp: np.exp,
    sum: np.sum,
    softmax: nn.softmax,
    // A transpose alone would be a view.
    transpose: (x) => x.transpose().mul(1),
    add: np.add,
  };

  function way(call, operands) {
    const arrays = operands.map(([values, shape]) => np.array(values, { shape }));
    const compiled = jit((...inputs) => call(...inputs));
    return {
      run: () => compiled(...arrays.map((array) => array.ref)).blockUntilReady(),
      read: (result) => result.ref.dataSync(),
      free: (result) => result.dispose(),
      close: () => [compiled, ...arrays].forEach((owned) => owned.dispose()),
    };
  }

  return ({ op }, operands) => {
    const given = operands.map(({ values, shape }) => [values(), shape]);
    if (op !== 'linear') return [way(calls[op], given)];
    const { transposed, shape } = operands[1];
    return [
      way((x, weight) => np.matmul(x, weight.transpose()), given),
      way(np.matmul, [given[0], [transposed(), shape.toReversed()]]),
    ];
  };
}
