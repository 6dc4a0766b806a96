// What is raced. Peers compute on float32, their best type, unless the work is a conversion or quantised.

const VALUES = [4_000_000];
const SQUARE = [1024, 1024];
const TABLE = [200_000, 384];

const CONVERTERS = ['JavaScript', 'onnxruntime-web'];
const conversion = (from, to, target) => ({
  name: `${from} to ${to}, 4M values`,
  op: 'convert',
  operands: [{ shape: VALUES, dtype: from }],
  to,
  peers: CONVERTERS,
  target,
});

const search = (dtype, target) => ({
  name: `top-10 \`search\` of ${dtype} [200000, 384]`,
  op: 'search',
  operands: [{ shape: TABLE, dtype }, { shape: [384] }],
  peers: ['TensorFlow.js', 'onnxruntime-web'],
  target,
});

const linear = (rows, shape, dtype, target) => ({
  name: `\`linear\`, [${rows}, ${shape[1]}] by ${dtype} [${shape.join(', ')}]`,
  op: 'linear',
  operands: [{ shape: [rows, shape[1]] }, { shape, dtype, scale: 0.05 }],
  target,
  isProduct: true,
});

const quantized = (rows, shape, format) => ({
  ...linear(rows, shape, format, 1),
  operands: [{ shape: [rows, shape[1]] }, { shape, format, scale: 0.05 }],
  peers: ['onnxruntime-web int8', 'onnxruntime-web MatMulNBits'],
});

const square = (name, op, count, target) => ({
  name,
  op,
  operands: Array(count).fill({ shape: SQUARE }),
  target,
});

export const WORKS = [
  conversion('float32', 'float16', 3),
  conversion('float16', 'float32', 2.5),
  conversion('float32', 'bfloat16', 4),
  conversion('bfloat16', 'float32', 2.5),
  search('bfloat16', 2.3),
  search('float16', 1.8),
  { ...square('float32 `matmul`, 1024³', 'matmul', 2, 1.6), isProduct: true },
  linear(128, [1536, 384], 'float16', 1.5),
  linear(12, [1536, 384], 'float16', 1),
  linear(1, [8192, 4096], 'bfloat16', 2),
  ...['q8_0', 'q4_0'].flatMap((format) => [
    quantized(1, [8192, 4096], format),
    ...[1, 12, 128].map((rows) => quantized(rows, [1536, 576], format)),
  ]),
  square('`exp`, 1024 x 1024', 'exp', 1, 3),
  square('`sum`, the same', 'sum', 1, 2),
  square('`softmax`, the same', 'softmax', 1, 1.2),
  square('contiguous copy of its transpose', 'transpose', 1, 2),
  square('`add` of two such', 'add', 2, 1),
  {
    name: '`add` of 4 values inside a `scope`',
    op: 'add',
    operands: [{ shape: [4] }, { shape: [4] }],
    target: 1,
  },
];
