// Converts a file in the heap, and counts what that loses.
import * as ht from 'halftensor';
import { isLlamaCppModel, withFileType } from '../../../../bindings/js/cli/llama-cpp.js';
import { type Conversion, isBlockFormat, type Target, typeAfter } from '../../shared/conversion.js';
import { quote, totalBytes } from '../../shared/format.js';
import type { Job } from '../job.js';
import { forEachBlock } from './blocks.js';
import { Damage, finitePart, type Losses } from './damage.js';
import { entriesOf, withFile } from './file.js';

const WHEN_FULL =
  'The converted file is too large for this page, whose memory holds 4 GB at most. ' +
  'Leave some tensors out, or use the command “halftensor convert”, which takes a file of any size.';

export interface Converted {
  blob: Blob;
  /** Of each tensor whose type changed. */
  changes: (Losses & { name: string; type: string })[];
  /** How many tensors the original has. */
  total: number;
  /** What the file had beside its tensors, and the format cannot hold. */
  omitted: ('metadata' | 'properties')[];
}

function annotationsFor(opened: ht.TensorFile, { target, format }: Conversion) {
  const { metadata, properties } = opened;
  const omitted: Converted['omitted'] = [];
  if (format === 'gguf') {
    const kept = target && isLlamaCppModel(opened) ? withFileType(properties, target) : properties;
    return { options: opened.format === 'gguf' ? { properties: kept } : { metadata }, omitted };
  }
  if (format !== 'safetensors' && Object.keys(metadata).length > 0) omitted.push('metadata');
  if ([...properties.values()].some(({ type }) => type !== 'string')) omitted.push('properties');
  return { options: format === 'safetensors' ? { metadata } : {}, omitted };
}

async function narrow(
  name: string,
  original: ht.Tensor,
  target: Target,
  checkpoint: (done: number) => Promise<void>,
) {
  const damage = new Damage(target, original.shape);
  await forEachBlock(original, checkpoint, (block) => damage.add(finitePart(block)));
  const losses = damage.total();
  if (losses.refusal)
    throw new Error(
      `${quote(name)} cannot be ${target}, as ${losses.refusal}. Leave it out, or choose a float type.`,
    );
  return { losses, tensor: isBlockFormat(target) ? original.quantize(target) : original.to(target) };
}

export function convert(
  job: Job,
  file: File,
  names: Set<string>,
  conversion: Conversion,
): Promise<Converted> {
  return withFile(job, file, WHEN_FULL, async (opened) => {
    const entries = entriesOf(opened).filter(({ name }) => names.has(name));
    const allBytes = totalBytes(entries) || 1;
    const tensors = new Map<string, ht.Tensor | ht.QuantizedTensor>();
    const changes: Converted['changes'] = [];
    try {
      let done = 0;
      for (const entry of entries) {
        const { name, numBytes } = entry;
        const checkpoint = (fraction: number) =>
          job.checkpoint({ step: 'Converting', fraction: (done + fraction * numBytes) / allBytes });
        await checkpoint(0);
        const type = typeAfter(entry, conversion);
        if (type === entry.type) {
          tensors.set(name, await opened.read(name, { quantize: 'keep', signal: job.signal }));
        } else {
          const original = await opened.read(name, { signal: job.signal });
          const { losses, tensor } = await narrow(name, original, type as Target, checkpoint).finally(() =>
            original.dispose(),
          );
          tensors.set(name, tensor);
          changes.push({ name, type, ...losses });
        }
        done += numBytes;
      }
      const { options, omitted } = annotationsFor(opened, conversion);
      const blob = await ht.toBlob(tensors, {
        format: conversion.format,
        ...options,
        ...job.streaming('Writing'),
      });
      return { blob, changes, total: opened.entries.size, omitted };
    } finally {
      for (const tensor of tensors.values()) tensor.dispose();
    }
  });
}
