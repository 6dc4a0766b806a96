import type { TensorError } from '../../core/errors.js';
import type { Input } from '../bytes/input.js';
import type { Task } from '../task.js';
import { quote } from '../text.js';
import { MAX_HEADER_BYTES } from './container.js';

/** Enough to tell the formats apart. */
export const SIGNATURE_BYTES = 16;
/** Enough to get past the blank lines at the top of a text. */
export const SAMPLE_BYTES = 256;

export const PYTORCH_CHECKPOINT =
  "is a PyTorch checkpoint, a pickle that only Python can read; use the model's .safetensors file, " +
  'or write one with safetensors.torch.save_file';

/** A checkpoint is a ZIP archive whose first member is the pickle. */
export const PYTORCH_SIGNATURE = /^PK[^]{28}[^/]*\/data\.pkl(?!\.npy)/;

/** Bytes as text with one character each, for matching signatures. */
export function asLatin1(bytes: Uint8Array): string {
  let text = '';
  for (const byte of bytes) text += String.fromCharCode(byte);
  return text;
}

/* eslint-disable no-control-regex -- signatures are binary */
const MISTAKES: readonly (readonly [signature: RegExp, cause: string])[] = [
  [/^$/, 'is empty'],
  [/^version https:\/\/git-lfs/, 'is a Git LFS pointer, not the file itself; run "git lfs pull"'],
  [/^(\xef\xbb\xbf)?\s*<\?xml/, "is an XML page, probably a server's error message"],
  [
    /^(\xef\xbb\xbf)?\s*<[!a-z]/i,
    'is an HTML page; the URL may lead to an error, a login or a page about the file',
  ],
  [/^(lmgg|fmgg|tjgg)/, 'is a GGML file, the format that GGUF replaced, which halftensor does not read'],
  [PYTORCH_SIGNATURE, PYTORCH_CHECKPOINT],
  [/^\x80\x02\x8a\x0a\x6c\xfc\x9c\x46/, PYTORCH_CHECKPOINT],
  [/^\x80[\x02-\x05]/, 'is a Python pickle, such as PyTorch writes, which only Python can read'],
  [/^\x89HDF/, 'is an HDF5 file, which halftensor does not read'],
  [/^[^]{4}TFL3/, 'is a TensorFlow Lite model, which halftensor does not read'],
  [/^\x1f\x8b/, 'is compressed with gzip; unpack it first'],
  [/^(\xff\xfe|\xfe\xff)/, 'is UTF-16 text; a shard index must be saved as UTF-8'],
  [/^[^]{8}\{"/, `promises a safetensors header beyond the limit of ${MAX_HEADER_BYTES} bytes`],
  [
    /^\x08[^][\x12\x3a]/,
    'looks like a protocol buffer, such as an ONNX model or a SavedModel; fromTensorProto reads a TensorProto',
  ],
];
/* eslint-enable no-control-regex */

/** The error for a file that is not what was `expected`, which names what it is instead. */
export async function wrongFile(input: Input, expected: string, task: Task): Promise<TensorError> {
  const sample = asLatin1(await input.head(SAMPLE_BYTES, task));
  const cause = MISTAKES.find(([signature]) => signature.test(sample))?.[1];
  return input.invalid(task, cause ?? `is not ${expected}; it starts ${quote(sample.slice(0, 32))}`);
}
