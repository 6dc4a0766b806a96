const BLOCK = 1_000_003;

/** Bell-shaped values. Large tensors repeat a prime number of them, which is quicker and leaves rows distinct. */
function bellShaped(ht, { shape, dtype = 'float32', scale = 1 }, seed) {
  const size = shape.reduce((count, length) => count * length, 1);
  return ht.scope(() => {
    const block = ht
      .randn([Math.min(size, BLOCK)], { seed })
      .mul(scale)
      .to(dtype);
    return block
      .tile([Math.ceil(size / BLOCK)])
      .slice(`:${size}`)
      .reshape(shape);
  });
}

export const makeOperands = (ht, operands) =>
  operands.map((operand, index) => bellShaped(ht, operand, index + 1));
