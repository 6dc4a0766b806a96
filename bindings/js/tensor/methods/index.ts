// Each family of methods is a class in a file of its own, which adds itself to Tensor.
// The types that such a file exports are public.
export * from './layout.js';
export * from './read.js';
export * from './print.js';
export * from './coerce.js';
export * from './convert.js';
export * from './views.js';
export * from './write.js';
export * from './assemble.js';
export * from './diagonals.js';
export * from './binary.js';
export * from './unary.js';
export * from './reduce.js';
export * from './running.js';
export * from './counts.js';
export * from './order.js';
export * from './bits.js';
export * from './products.js';
export * from './neural.js';
export * from './images.js';
export * from './fourier.js';
export * from './check.js';
