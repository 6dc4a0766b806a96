// What is raced on images and signals. `call` is our way of doing it.

const layer = (
  name,
  shape,
  outputs,
  size,
  { stride = 1, groups = 1, dtype = 'float16', target = 1 } = {},
) => ({
  name,
  op: 'conv',
  operands: [
    { shape },
    { shape: [outputs, shape[1] / groups, size, size], dtype, scale: 0.05 },
    { shape: [outputs] },
  ],
  settings: { size, stride, padding: size >> 1, groups },
  call: (x, weight, bias) => x.conv2d(weight, bias, { stride, padding: size >> 1, groups }),
  target,
});

const maxPool = (name, shape, stride, target) => ({
  name,
  op: 'maxPool',
  operands: [{ shape }],
  settings: { size: 3, stride, padding: 1 },
  call: (x) => x.maxPool2d(3, { stride, padding: 1 }),
  target,
});

const rfft = (name, shape, target = 1) => ({
  name,
  op: 'rfft',
  operands: [{ shape }],
  call: (x) => x.rfft(),
  target,
});

const MAP = [1, 64, 56, 56];

export const CONVOLUTIONS = [
  layer('3 x 3 convolution of [1, 64, 56, 56]', MAP, 64, 3, { target: 1.4 }),
  layer('3 x 3 convolution of [1, 256, 14, 14]', [1, 256, 14, 14], 256, 3),
  layer('3 x 3 convolution of [1, 512, 7, 7]', [1, 512, 7, 7], 512, 3),
  layer('3 x 3 convolution, stride 2, 64 to 128 channels', MAP, 128, 3, { stride: 2 }),
  layer('7 x 7 convolution, stride 2, of [1, 3, 224, 224]', [1, 3, 224, 224], 64, 7, { stride: 2 }),
  layer('1 x 1 convolution, 64 to 256 channels', MAP, 256, 1),
  layer('3 x 3 convolution of [1, 8, 14, 14]', [1, 8, 14, 14], 8, 3),
];

export const SIGNAL_WORKS = [
  ...CONVOLUTIONS,
  layer('3 x 3 depthwise of [1, 64, 56, 56]', MAP, 64, 3, { groups: 64, target: 1.2 }),
  layer('3 x 3 depthwise of [1, 960, 7, 7]', [1, 960, 7, 7], 960, 3, { groups: 960 }),
  maxPool('3 x 3 max pool of [1, 64, 56, 56]', MAP, 1, 1.2),
  maxPool('3 x 3 max pool, stride 2, of the same', MAP, 2, 1.2),
  maxPool('3 x 3 max pool, stride 2, of [1, 64, 112, 112]', [1, 64, 112, 112], 2, 1.2),
  rfft('`rfft` of [3000, 400]', [3000, 400], 1.5),
  rfft('`rfft` of 2^20 values', [1, 2 ** 20], 1.5),
  rfft('`rfft` of [3000, 512]', [3000, 512]),
  rfft('`rfft` of 1024 values', [1, 1024]),
  // onnxruntime-web's result is not accurate enough to pass the check.
  { ...rfft('`rfft` of 10,007 values, a prime', [1, 10007]), peers: ['numpy-ts'] },
].map((work) => ({ peers: ['TensorFlow.js', 'onnxruntime-web', 'jax-js', 'numpy-ts', 'PFFFT'], ...work }));
