export async function jax() {
  // It starts a thread for each core if it finds this class, and breaks on the one that onnxruntime-web sets in Node.
  Object.defineProperty(globalThis, 'Worker', { get: () => undefined, set() {} });
  const { defaultDevice, init, jit, lax, nn, numpy: np } = await import('@jax-js/jax');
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

  async function onlyOne(results, kept) {
    for (const result of results) await result.blockUntilReady();
    for (const result of results.toSpliced(kept, 1)) result.dispose();
    return results[kept];
  }

  /** Of several results, one is `compared`. */
  function way(call, operands, { compared = 0, jits = true } = {}) {
    const arrays = operands.map(([values, shape]) => np.array(values, { shape }));
    const compiled = jits ? jit((...inputs) => call(...inputs)) : call;
    return {
      run() {
        const results = compiled(...arrays.map((array) => array.ref));
        return Array.isArray(results) ? onlyOne(results, compared) : results.blockUntilReady();
      },
      read: (result) => result.ref.dataSync(),
      free: (result) => result.dispose(),
      close: () => [compiled, ...arrays].forEach((owned) => owned.dispose?.()),
    };
  }

  function windowed({ size, stride, padding, groups }) {
    const [strides, pads] = [[stride, stride], Array(2).fill([padding, padding])];
    const conv = (x, weight, bias) =>
      lax
        .convGeneralDilated(x, weight, strides, pads, { featureGroupCount: groups })
        .add(bias.reshape([-1, 1, 1]));
    // It pads only with zeros, so the values are raised above them first.
    const maxPool = (x) =>
      lax.reduceWindow(np.pad(x.add(16), [[0, 0], [0, 0], ...pads]), np.max, [size, size], strides).sub(16);
    return groups ? conv : maxPool;
  }

  function rfft(x) {
    const { real, imag } = np.fft.rfft(x);
    return np.stack([real, imag], -1);
  }

  return ({ op, settings, theirs, compared }, operands) => {
    const given = operands.map(({ values, shape }) => [values(), shape]);
    if (theirs) {
      const call = (...arrays) => theirs.jax(np, ...arrays);
      return theirs.jax ? [way(call, given, { compared, jits: !theirs.failsInJit })] : [];
    }
    if (settings) return [way(windowed(settings), given)];
    // It takes only powers of two.
    if (op === 'rfft') return Math.log2(operands[0].shape[1]) % 1 === 0 ? [way(rfft, given)] : [];
    if (op !== 'linear') return [way(calls[op], given)];
    const { transposed, shape } = operands[1];
    return [
      way((x, weight) => np.matmul(x, weight.transpose()), given),
      way(np.matmul, [given[0], [transposed(), shape.toReversed()]]),
    ];
  };
}
