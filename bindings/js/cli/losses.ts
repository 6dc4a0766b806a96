// What a conversion loses, beyond the rounding that it was asked for.
import { type DType, factsOf } from '../core/dtypes.js';
import { scope } from '../entries/node.js';
import { wholeItems } from '../io/bytes/chunks.js';
import { type Container, DEFAULT_NAME, type StoredTensor } from '../io/formats/container.js';
import { select, selectedChunks } from '../io/selection.js';
import type { Task } from '../io/task.js';
import { listNames, plural, printable, quote } from '../io/text.js';
import type { FileFormat } from '../io/types.js';
import type { Tensor } from '../tensor/tensor.js';
import { countTrue } from './pieces.js';

/** Counts the values of one tensor that change their kind on the way to another float dtype. */
export class ValueLosses {
  #overflowed = 0;
  #flushed = 0;
  #infinities = 0;

  constructor(
    private readonly name: string,
    private readonly dtype: DType,
    private readonly saturates: boolean,
  ) {}

  add(before: Tensor, after: Tensor): void {
    scope(() => {
      const finite = countTrue((this.saturates ? before.to(this.dtype) : after).isFinite());
      if (finite < after.size) {
        this.#overflowed += countTrue(before.isFinite()) - finite;
        if (this.saturates || !factsOf(this.dtype).hasInfinity) this.#infinities += countTrue(before.isInf());
      }
      const zeros = countTrue(after.equal(0));
      if (zeros > 0) this.#flushed += zeros - countTrue(before.equal(0));
    });
  }

  describe(): string[] {
    const { name, dtype } = this;
    const line = (count: number, noun: string, fate: string): string[] =>
      count > 0 ? [`${plural(count, noun)} of ${quote(name)} ${fate}`] : [];
    const limit = 'its largest value, with their sign';
    const overflow = this.saturates ? limit : factsOf(dtype).hasInfinity ? 'infinite' : 'NaN';
    return [
      ...line(this.#overflowed, 'value', `overflowed ${dtype} and became ${overflow}`),
      ...line(this.#flushed, 'value', `underflowed ${dtype} and became zero`),
      ...line(
        this.#infinities,
        'infinite value',
        this.saturates
          ? `saturated ${dtype} and became ${limit}`
          : `became NaN, since ${dtype} has no infinity`,
      ),
    ];
  }
}

/** NumPy's text may hold halves of surrogate pairs, and the UTF-8 that strings pass through may not. */
export async function describeTextLosses(stored: StoredTensor, task: Task): Promise<string[]> {
  if (!stored.utf32) return [];
  let count = 0;
  for await (const chunk of wholeItems(selectedChunks(select(stored, task), task), 4)) {
    const points = new DataView(chunk.buffer, chunk.byteOffset);
    for (let at = 0; at < chunk.length; at += 4) {
      const point = points.getUint32(at, !stored.bigEndian);
      if (point >= 0xd800 && point <= 0xdfff) count++;
    }
  }
  return count > 0
    ? [`${plural(count, 'surrogate')} in the text of ${quote(stored.name)} could not be kept`]
    : [];
}

export function describeUnwritable({ name, typeName }: StoredTensor, format: FileFormat): string {
  return `${quote(name)} is ${printable(typeName)}, which cannot be written to ${format}`;
}

/** What a file in `format` that holds the tensors `kept` lacks of `container`. */
export function listOmissions(
  container: Container,
  kept: readonly StoredTensor[],
  format: FileFormat,
): string[] {
  const written = new Set(kept);
  const omissions = [...container.tensors.values()]
    .filter((stored) => !written.has(stored))
    .map((stored) => describeUnwritable(stored, format));
  const omitKeys = (what: string, keys: readonly string[]): void => {
    if (keys.length === 0) return;
    omissions.push(
      `${what} (${plural(keys.length, 'key')}: ${listNames(keys)}), which ${format} cannot hold`,
    );
  };
  const { metadata, properties } = container;
  if (format === 'npy' || format === 'npz') omitKeys('the metadata', Object.keys(metadata));
  if (format !== 'gguf' && properties) {
    omitKeys(
      'the properties',
      [...properties.keys()].filter((key) => !Object.hasOwn(metadata, key)),
    );
  }
  if (format === 'npy' && kept.length === 1 && kept[0]!.name !== DEFAULT_NAME) {
    omissions.push(`the name ${quote(kept[0]!.name)}, which npy cannot hold`);
  }
  return omissions;
}
