// Offers the conversions that can work, and shows what one loses before it is saved.
import type { FileFormat } from 'halftensor';
import {
  type Conversion,
  formatsFor,
  isBlockFormat,
  obstacle,
  type Target,
  TARGETS,
  type TensorEntry,
} from '../../shared/conversion.js';
import { formatBytes, formatCount, formatPercent, plural, quote } from '../../shared/format.js';
import { byId, element, onSubmit } from '../../ui/dom.js';
import { attachBlob } from '../../ui/files.js';
import { Status } from '../../ui/status.js';
import type { Converted } from '../../worker/inspect/convert.js';

const AS_STORED = 'as stored';
const MOST_NAMES = 3;
/** Quantising to 4 bits costs about a tenth, so twice that means that something else is wrong. */
const ALARMING_ERROR = 0.2;

const targetOf = (value: string) => (value === AS_STORED ? undefined : (value as Target));

/** Keeps the choice if it is still there, and otherwise takes the first of `wishes` that is. */
function offer(select: HTMLSelectElement, values: string[], ...wishes: string[]): void {
  const chosen = [select.value, ...wishes].find((wish) => values.includes(wish)) ?? values[0];
  select.replaceChildren(...values.map((value) => new Option(value, value, false, value === chosen)));
  select.disabled = values.length === 0;
}

function lossItems(
  { changes, omitted, total }: Converted,
  { target, format }: Conversion,
  kept: number,
): HTMLElement[] {
  const items: HTMLElement[] = [];
  const add = (text: string, isLoss: boolean) => items.push(element('li', isLoss ? 'loss' : '', text));
  const tally = (key: 'overflowed' | 'underflowed' | 'lostInfinities', noun: string, fate: string) => {
    const hurt = changes.filter((change) => change[key] > 0).sort((a, b) => b[key] - a[key]);
    if (hurt.length === 0) return;
    const count = hurt.reduce((sum, change) => sum + change[key], 0);
    const names = hurt.slice(0, MOST_NAMES).map(({ name }) => quote(name));
    const others = hurt.length > MOST_NAMES ? ` and ${plural(hurt.length - MOST_NAMES, 'other')}` : '';
    add(`${plural(count, noun)} ${fate}, in ${names.join(', ')}${others}.`, true);
  };

  const types = [...new Set(changes.map(({ type }) => type))].join(' or ');
  add(
    types
      ? `${formatCount(changes.length)} of ${plural(kept, 'tensor')} became ${types}.`
      : 'Every tensor keeps its type.',
    false,
  );
  if (kept < total)
    add(`${plural(total - kept, 'tensor')} of the file ${total - kept > 1 ? 'are' : 'is'} left out.`, false);
  const [worst] = changes.toSorted((a, b) => (b.errors?.rms ?? 0) - (a.errors?.rms ?? 0));
  const rms = worst?.errors?.rms;
  if (rms)
    add(`The largest RMS error is ${formatPercent(rms)}, in ${quote(worst.name)}.`, rms > ALARMING_ERROR);
  tally('overflowed', 'value', `overflowed to ${target === 'float8_e4m3fn' ? 'NaN' : 'infinity'}`);
  tally('lostInfinities', 'infinite value', 'became NaN');
  if (!isBlockFormat(target ?? '')) tally('underflowed', 'value', 'became zero');
  if (omitted.includes('metadata')) add(`The metadata was left out, as ${format} cannot hold it.`, true);
  if (omitted.includes('properties'))
    add(`The properties that are not text were left out, as ${format} cannot hold them.`, true);
  return items;
}

export class ConvertForm {
  readonly #status = new Status('convert-status');
  readonly #targets = byId<HTMLSelectElement>('convert-target');
  readonly #formats = byId<HTMLSelectElement>('convert-format');
  readonly #save = byId<HTMLAnchorElement>('convert-save');
  #source!: { file: File; format: FileFormat };
  #kept: TensorEntry[] = [];

  constructor() {
    byId('convert-form').addEventListener('change', () => this.keep(this.#kept));
    onSubmit(byId('convert-form'), () => this.#convert());
  }

  open(file: File, format: FileFormat): void {
    this.#source = { file, format };
    for (const select of [this.#targets, this.#formats]) select.replaceChildren();
  }

  reset(): void {
    this.#status.reset();
    attachBlob(this.#save, 'href');
    byId('convert-result').hidden = true;
  }

  keep(entries: TensorEntry[]): void {
    this.reset();
    this.#kept = entries;
    const targets = [AS_STORED, ...TARGETS].filter(
      (value) => formatsFor(entries, targetOf(value)).length > 0,
    );
    offer(this.#targets, targets, 'float16');
    const formats = targets.length > 0 ? formatsFor(entries, targetOf(this.#targets.value)) : [];
    offer(this.#formats, formats, this.#source.format);
    byId<HTMLButtonElement>('convert').disabled = formats.length === 0;

    const inTheWay = obstacle(entries, { target: 'float16', format: 'gguf' });
    byId('convert-note').textContent =
      entries.length === 0
        ? 'Keep at least one tensor.'
        : inTheWay
          ? `GGUF, which holds q8_0 and q4_0, is not offered, since ${inTheWay}. Leave that out to get it.`
          : isBlockFormat(this.#targets.value)
            ? 'This quantises the matrices whose rows are whole blocks of 32.'
            : '';
  }

  #convert(): void {
    this.reset();
    this.#status.run(async (job) => {
      const { file } = this.#source;
      const conversion = { target: targetOf(this.#targets.value), format: this.#formats.value as FileFormat };
      const names = new Set(this.#kept.map(({ name }) => name));
      const converted = await job.ask('convert', file, names, conversion);
      const stem = file.name.replace(/\.[^.]*$/, '');
      const name = `${stem}.${conversion.target ?? 'copy'}.${conversion.format}`;
      byId('convert-losses').replaceChildren(...lossItems(converted, conversion, names.size));
      attachBlob(this.#save, 'href', converted.blob);
      Object.assign(this.#save, {
        download: name,
        textContent: `Save ${name}, ${formatBytes(converted.blob.size)}`,
      });
      byId('convert-result').hidden = false;
      return { results: [byId('convert-result')] };
    });
  }
}
