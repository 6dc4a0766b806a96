/** What kind of failure a `TensorError` is. */
export type ErrorCode =
  'INIT' | 'ARGUMENT' | 'SHAPE' | 'DTYPE' | 'INDEX' | 'DISPOSED' | 'OUT_OF_MEMORY' | 'FORMAT' | 'IO';

/** Every failure of the library. The message names the operation, what it got and what it needs. */
export class TensorError extends Error {
  /** The kind of failure. Programs should test this, since messages may be reworded. */
  readonly code: ErrorCode;
  /** The HTTP status, if a server's reply is the failure. */
  declare readonly status?: number;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown; status?: number }) {
    super(message, options);
    this.code = code;
    if (options?.status !== undefined) this.status = options.status;
  }

  static {
    this.prototype.name = 'TensorError';
  }
}
