import * as ht from 'halftensor';

export function halftensor({ op, to, call }, operands) {
  const [a, b] = operands;
  const work =
    {
      convert: () => a.to(to),
      search: () => a.search(b, 10).values,
      matmul: () => a.matmul(b),
      linear: () => a.linear(b),
      exp: () => a.exp(),
      sum: () => a.sum(),
      softmax: () => a.softmax(),
      transpose: () => a.transpose().contiguous(),
      add: () => a.add(b),
    }[op] ?? (() => call(...operands));
  const discard = () => void work();
  return {
    run: () => ht.scope(work),
    read: (result) =>
      op === 'convert' && to !== 'float32' ? new Uint16Array(result.toBytes().buffer) : result.toTypedArray(),
    free: (result) => result.dispose(),
    timed: () => ht.scope(discard),
  };
}
