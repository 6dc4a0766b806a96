export { load, loadTensor } from './load.js';
export { open } from './open.js';
export type { FileProperty, PropertyDType, PropertyLike } from './properties.js';
export { save, toBlob } from './save.js';
export type {
  FileEntry,
  FileFormat,
  LoadOptions,
  LoadTensorOptions,
  NamedTensors,
  OpenOptions,
  Progress,
  Quantizing,
  ReadOptions,
  SaveOptions,
  Source,
  TensorFile,
  TensorMap,
  TransferOptions,
} from './types.js';
