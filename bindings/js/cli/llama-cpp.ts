// What llama.cpp needs of a model's file, beyond the format. The demo page follows the same rules, so this file
// has no state, and needs neither Node nor the library.
import { BLOCK_FORMATS } from '../core/blocks.generated.js';
import { type DType, isFloat } from '../core/dtypes.js';

/**
 * Tensors of two axes or more that llama.cpp adds, scales by or convolves with, which it can do only in the type that
 * its converter chose; and small ones that its own quantiser spares, such as the router of a mixture of experts.
 */
const SPARED = [
  /_norm\.|position_embd|token_types|attn_rel_b|rel_pos/,
  /patch_embd|conv(\d|_dw|\.dw|\.pw|\.weight)/,
  /ffn_gate_inp|altup|laurel|per_layer_model_proj|time_mix_(first|[wvag]\d|decay_w|lerp)/,
];

/** The codes of `general.file_type`, which names the type of most of a model's weights. */
const FILE_TYPES: Readonly<Record<string, number>> = {
  float32: 0,
  float16: 1,
  q4_0: 2,
  q8_0: 7,
  q4_k: 14,
  q6_k: 18,
  bfloat16: 32,
};

const QUANTIZATION_VERSION = 2;

interface Weight {
  readonly name: string;
  readonly dtype: DType | null;
  readonly shape: readonly number[];
}

export function isLlamaCppModel({ properties }: { properties?: ReadonlyMap<string, unknown> }): boolean {
  return properties?.has('general.architecture') ?? false;
}

/** Whether llama.cpp takes the tensor in any float type or block format. A stack of experts has three axes. */
export function isMultipliedWeight({ name, dtype, shape }: Weight): boolean {
  const isMatrix = shape.filter((size) => size > 1).length >= 2;
  return (
    dtype !== null &&
    isFloat(dtype) &&
    isMatrix &&
    name.endsWith('weight') &&
    !SPARED.some((pattern) => pattern.test(name))
  );
}

/** The properties of a model whose weights have become `typeName`. */
export function withFileType<Property>(properties: ReadonlyMap<string, Property>, typeName: string) {
  const changed = new Map<string, Property | { type: 'uint32'; value: number }>(properties);
  if (typeName in FILE_TYPES)
    changed.set('general.file_type', { type: 'uint32', value: FILE_TYPES[typeName] });
  else changed.delete('general.file_type');
  if (typeName in BLOCK_FORMATS) {
    changed.set('general.quantization_version', { type: 'uint32', value: QUANTIZATION_VERSION });
  }
  return changed;
}
