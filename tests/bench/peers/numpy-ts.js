export async function numpyTs() {
  const np = await import('numpy-ts');
  // Arrays that do not fit its fixed heap would fall back to JavaScript.
  np.configureWasm({ maxMemory: 1 << 30 });

  function softmax(x) {
    const temporaries = [];
    const temporary = (array) => temporaries[temporaries.push(array) - 1];
    const powers = temporary(np.exp(temporary(np.subtract(x, temporary(np.max(x, 1, true))))));
    const result = np.divide(powers, temporary(np.sum(powers, 1, true)));
    for (const array of temporaries) array.dispose();
    return result;
  }

  function toArray(values, shape) {
    const array = np.zeros(
      shape,
      { Float64Array: 'float64', Int32Array: 'int32' }[values.constructor.name] ?? 'float32',
    );
    array.data.set(values);
    return array;
  }

  const way = (run, arrays) => ({
    run,
    read: (result) => result.data ?? [result],
    free: (result) => result.dispose?.(),
    close: () => arrays.forEach((array) => array.dispose()),
  });

  return ({ op, settings, theirs }, operands) => {
    // It has no convolution of images, and no pooling.
    if (settings) return [];
    const arrays = operands.map(({ values, shape }) => toArray(values(), shape));
    const [a, b] = arrays;
    if (theirs) return [way(() => theirs.numpyTs(np, ...arrays), arrays)];
    if (op === 'linear') {
      const inOut = toArray(operands[1].transposed(), operands[1].shape.toReversed());
      return [way(() => np.matmul(a, inOut), [inOut]), way(() => np.inner(a, b), arrays)];
    }
    const run = {
      matmul: () => np.matmul(a, b),
      rfft: () => np.fft.rfft(a),
      exp: () => np.exp(a),
      sum: () => np.sum(a),
      softmax: () => softmax(a),
      transpose: () => np.ascontiguousarray(a.T),
      add: () => np.add(a, b),
    }[op];
    return [way(run, arrays)];
  };
}
