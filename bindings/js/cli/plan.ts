// What `convert` makes of each tensor, and of the file's metadata and properties.
import { BLOCK_FORMATS, type QuantizeFormat } from '../core/blocks.generated.js';
import { type DType, isFloat } from '../core/dtypes.js';
import type { Annotations } from '../io/annotations.js';
import type { Container, StoredTensor } from '../io/formats/container.js';
import { tensorCodeOf } from '../io/formats/gguf-types.js';
import { safetensorsHolds } from '../io/formats/safetensors-types.js';
import { hasWholeBlocks, isFloatMatrix } from '../io/selection.js';
import { listNames, plural } from '../io/text.js';
import type { FileFormat } from '../io/types.js';
import { isLlamaCppModel, isMultipliedWeight, withFileType } from './llama-cpp.js';

/** What the command line asks for. */
export interface Wishes {
  readonly format: FileFormat;
  readonly dtype?: DType;
  readonly quantize?: QuantizeFormat;
}

/** A tensor of the input, and its type in the output. With neither `dtype` nor `quantize`, that stays the same. */
export interface Step {
  readonly stored: StoredTensor;
  readonly dtype?: DType;
  readonly quantize?: QuantizeFormat;
}

export interface Plan {
  /** For the tensors that the output can hold. */
  readonly steps: readonly Step[];
  readonly annotations: Annotations;
  /** Why `--quantize` did less than one might expect. */
  readonly remarks: readonly string[];
}

/** A type that we lack can still be copied to a file of the same format. */
function canWrite({ dtype, typeName }: StoredTensor, from: FileFormat, to: FileFormat): boolean {
  // `--dtype` can make any float fit, so one that does not is an error later.
  if (dtype && isFloat(dtype)) return true;
  if (!dtype && from !== to) return false;
  if (to === 'gguf') return tensorCodeOf(typeName) !== undefined;
  return to === 'safetensors' ? safetensorsHolds(typeName) : dtype !== null;
}

function remarksOn(matrices: readonly StoredTensor[], quantize: QuantizeFormat): string[] {
  const remark = (some: readonly StoredTensor[], reason: string): string[] => {
    const names = listNames(some.map(({ name }) => name));
    return some.length > 0
      ? [`not made ${quantize}, ${reason} (${plural(some.length, 'tensor')}: ${names})`]
      : [];
  };
  if (matrices.length === 0) return ['there is no float matrix to quantise'];
  return [
    ...remark(
      matrices.filter((stored) => !stored.format && !hasWholeBlocks(stored, quantize)),
      `since their rows are not whole blocks of ${BLOCK_FORMATS[quantize].values}`,
    ),
    ...remark(
      matrices.filter(({ format }) => format && format !== quantize),
      'since they are quantised already; --dtype alone decodes them',
    ),
  ];
}

/** The tensors named in `spared` stay as they are stored, if the format can hold that. */
export function planConversion(
  container: Container,
  { format, dtype, quantize }: Wishes,
  spared: ReadonlySet<string>,
): Plan {
  const isModel = format === 'gguf' && isLlamaCppModel(container);
  const isMatrix = isModel ? isMultipliedWeight : isFloatMatrix;
  const stepFor = (stored: StoredTensor): Step => {
    if (spared.has(stored.name))
      return stored.format && format !== 'gguf' ? { stored, dtype: 'float32' } : { stored };
    if (!stored.dtype || !isFloat(stored.dtype) || (isModel && !isMatrix(stored))) return { stored };
    if (stored.format) {
      return format === 'gguf' && (quantize || !dtype)
        ? { stored }
        : { stored, dtype: dtype ?? stored.dtype };
    }
    return quantize && isMatrix(stored) && hasWholeBlocks(stored, quantize)
      ? { stored, quantize }
      : { stored, dtype };
  };
  const kept = [...container.tensors.values()].filter((stored) => canWrite(stored, container.format, format));
  const steps = kept.map(stepFor);

  const { metadata, properties = new Map() } = container;
  const isQuantized = steps.some((step) => step.quantize);
  const newType = isQuantized ? quantize : quantize ? undefined : steps.find((step) => step.dtype)?.dtype;
  return {
    steps,
    annotations: {
      metadata: format === 'npy' || format === 'npz' ? {} : metadata,
      properties:
        format !== 'gguf' ? new Map() : isModel && newType ? withFileType(properties, newType) : properties,
    },
    remarks: quantize
      ? remarksOn(
          kept.filter((stored) => isMatrix(stored) && !spared.has(stored.name)),
          quantize,
        )
      : [],
  };
}
