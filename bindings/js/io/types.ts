import type { BlockFormat, QuantizeFormat } from '../core/blocks.generated.js';
import type { DType } from '../core/dtypes.js';
import type { PartialShapeLike } from '../core/partial-shape.js';
import type { QuantizedTensor } from '../tensor/quantized.js';
import type { Tensor } from '../tensor/tensor.js';
import type { FileProperty, PropertyLike } from './properties.js';

/** Where a file comes from: a URL, a path (in Node), a `Blob` or `File`, a `Response`, or its bytes. */
export type Source = string | URL | Blob | Response | ArrayBufferLike | ArrayBufferView;

/** A file format. A sharded set counts as `'safetensors'`. */
export type FileFormat = 'safetensors' | 'gguf' | 'npy' | 'npz';

/** How far a call has come, in bytes. */
export interface Progress {
  readonly loaded: number;
  /** `null` if it is not known. */
  readonly total: number | null;
}

/** What every asynchronous file call takes. */
export interface TransferOptions {
  /** Cancels the call, which then frees what it took and rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Called as bytes are read or written. */
  onProgress?: (progress: Progress) => void;
}

/** The options of `open`, which `load` and `loadTensor` take too. Shards inherit them. */
export interface OpenOptions extends TransferOptions {
  /** Sent with each request to the URL's own origin, such as `{ Authorization: 'Bearer …' }`. */
  headers?: RequestInit['headers'];
  /** Makes the requests, in place of the global `fetch`. It is called only for the URL's own origin. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

/** The options of `load`. */
export interface LoadOptions<D extends DType = DType> extends OpenOptions {
  /** A float dtype, to which the float tensors are converted as they stream. Others stay as stored. */
  dtype?: D;
  /** The tensors to load, or a function that picks them; all by default. */
  names?: readonly string[] | ((name: string) => boolean);
  /** See `Quantizing`. */
  quantize?: undefined;
}

/** The options of `loadTensor`. */
export interface LoadTensorOptions<D extends DType = DType> extends OpenOptions {
  /** May be left out when the file holds one tensor. */
  name?: string;
  /** Converts the tensor as it streams. */
  dtype?: D;
  /** A partial shape that the tensor must match. It is checked before any data is read. */
  shape?: PartialShapeLike;
  /** See `Quantizing`. */
  quantize?: undefined;
}

/** The options of `TensorFile.read`. */
export interface ReadOptions<D extends DType = DType> extends TransferOptions {
  /** Converts the tensor as it streams. */
  dtype?: D;
  /** A partial shape that the result must match. It is checked before any data is read. */
  shape?: PartialShapeLike;
  /** Reads only this range of the first axis, `stop` excluded. */
  rows?: readonly [start: number, stop: number];
  /** See `Quantizing`. */
  quantize?: undefined;
}

/**
 * The options of a call that may give `QuantizedTensor`s. `'keep'` leaves stored blocks as they are. A format does
 * that too, and also quantises, as they stream, the float matrices whose rows are whole blocks. `dtype` applies to
 * the rest. Without `quantize`, blocks are decoded to `dtype` or float32.
 */
export type Quantizing<Options> = Omit<Options, 'quantize'> & {
  quantize: 'keep' | QuantizeFormat | undefined;
};

/** The options of `save` and `toBlob`. */
export interface SaveOptions extends TransferOptions {
  /** By default the path's extension for `save`, and `'safetensors'` for `toBlob`. */
  format?: FileFormat;
  /** Text to store beside the tensors. Only safetensors and GGUF can hold it. */
  metadata?: Readonly<Record<string, string>>;
  /** Deflates an npz, as `numpy.savez_compressed` does. Progress then counts the bytes before that. */
  compress?: boolean;
  /** Typed values to store beside the tensors. Only GGUF can hold them. */
  properties?: ReadonlyMap<string, PropertyLike> | Readonly<Record<string, PropertyLike>>;
}

/** What `save` and `toBlob` write. A lone tensor is named `arr_0`. */
export type NamedTensors<T extends Tensor | QuantizedTensor = Tensor> =
  T | ReadonlyMap<string, T> | Readonly<Record<string, T>>;

/**
 * A tensor as its file describes it; `numBytes` is its uncompressed size there. One of a type that
 * halftensor lacks has `unsupported: true`, and a `dtype` such as `'complex64'`. One that is stored in blocks
 * has their `format`, and the `dtype` that they decode to, `'float32'`.
 */
export type FileEntry = { readonly shape: readonly number[]; readonly numBytes: number } & (
  | { readonly dtype: DType; readonly format?: BlockFormat; readonly unsupported?: undefined }
  | { readonly dtype: string; readonly format?: undefined; readonly unsupported: true }
);

/** The tensors that `load` read, by name, in the file's order. With `quantize`, `Q` is `QuantizedTensor`. */
export interface TensorMap<D extends DType = DType, Q extends QuantizedTensor = never>
  extends Map<string, Tensor<D> | Q>, Disposable {
  /** Adds or replaces a tensor. Its dtype is not checked against the type. */
  set(name: string, tensor: Tensor | Q): this;
  /** The file's metadata; empty if it has none. */
  readonly metadata: Record<string, string>;
  /** A GGUF file's typed values, its strings included; empty for other formats. */
  readonly properties: Map<string, FileProperty>;
  /** The tensors left out because halftensor lacks their type. `get` throws `DTYPE` for these. */
  readonly skipped: ReadonlyMap<string, FileEntry>;
  /** The harmless flaws in the file that were passed over, a sentence for each. */
  readonly warnings: readonly string[];
  /** Disposes every tensor in the map. */
  dispose(): void;
}

/** A file whose header has been read, and whose tensors can be read one by one. */
export interface TensorFile extends AsyncDisposable {
  /** The format, as found from the content. */
  readonly format: FileFormat;
  /** The file's metadata; empty if it has none. */
  readonly metadata: Record<string, string>;
  /** A GGUF file's typed values, its strings included; empty for other formats. */
  readonly properties: Map<string, FileProperty>;
  /** Every tensor, by name, in the file's order. */
  readonly entries: ReadonlyMap<string, FileEntry>;
  /** The harmless flaws in the file that were passed over, a sentence for each. */
  readonly warnings: readonly string[];
  /** Reads one tensor, or some of its rows. The result joins no scope. */
  read<D extends DType = DType>(name: string, options?: ReadOptions<D>): Promise<Tensor<NoInfer<D>>>;
  read<D extends DType = DType>(
    name: string,
    options: Quantizing<ReadOptions<D>>,
  ): Promise<Tensor<NoInfer<D>> | QuantizedTensor>;
  read<D extends DType = DType>(name: string, options?: ReadOptions<D>): Promise<Tensor<NoInfer<D>>>;
  /**
   * Waits for reads under way, then releases the file. If the server sends nothing for two seconds, they
   * fail with `IO`. Tensors already read stay valid.
   */
  close(): Promise<void>;
}
