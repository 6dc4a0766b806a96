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

// Formats that halftensor reads but does not write. Each block starts with its float16 scales, and any bytes
// may follow them.
const READ_ONLY_FORMATS = {
  q5_0: { values: 32, bytes: 22, scales: [0.006] },
  q5_k: { values: 256, bytes: 176, scales: [0.0001, 0.0015] },
};

function randomBlocks(ht, { shape: [rows, length], format }, seed) {
  const { values, bytes, scales } = READ_ONLY_FORMATS[format];
  const count = (rows * length) / values;
  const blocks = ht.rand([count, bytes], { seed }).mul(256).to('uint8').toBytes();
  const start = ht.tensor(scales, { dtype: 'float16' }).toBytes();
  for (let block = 0; block < count; block++) blocks.set(start, block * bytes);
  return blocks;
}

const DISTINCT_ROWS = 509;

/** A matrix of blocks. Its rows repeat, since some formats are slow to encode. */
function quantized(ht, { shape, format, scale }, seed) {
  const [rows, length] = shape;
  const first = { shape: [DISTINCT_ROWS, length], format, scale };
  const distinct =
    format in READ_ONLY_FORMATS
      ? randomBlocks(ht, first, seed)
      : bellShaped(ht, first, seed).quantize(format).toBytes();
  const bytes = new Uint8Array((distinct.length / DISTINCT_ROWS) * rows);
  for (let at = 0; at < bytes.length; at += distinct.length)
    bytes.set(distinct.subarray(0, bytes.length - at), at);
  return ht.QuantizedTensor.fromBytes(bytes, { shape, format });
}

/** An operand has a `shape`, and may have a `scale`, a `dtype` or a block `format`, and a function to `derive` it by. */
export const makeOperands = (ht, operands) =>
  operands.map((operand, index) =>
    ht.scope(() => {
      const tensor = (operand.format ? quantized : bellShaped)(ht, operand, index + 1);
      return operand.derive?.(tensor) ?? tensor;
    }),
  );
