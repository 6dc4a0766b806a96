import type { FileFormat, FloatDType } from 'halftensor';
import { byId, element, onSubmit } from '../ui/dom.js';
import { engine } from '../ui/engine.js';
import { onFile, saveFile } from '../ui/files.js';
import { formatBytes, plural } from '../ui/format.js';
import { Status } from '../ui/status.js';
import type { TensorEntry } from '../worker/inspect.js';
import { showTensorReport } from './tensor-report.js';

const MOST_BREAKS = 16;

/** Lets a long name wrap after its first few dots. */
function breakable(name: string): (Node | string)[] {
  const parts = name.split(/(?<=\.)/, MOST_BREAKS);
  return [...parts.flatMap((part) => [part, element('wbr', '')]), name.slice(parts.join('').length)];
}

export function setUpInspect(): void {
  const status = new Status('inspect-status');
  const tensorStatus = new Status('tensor-status');
  const convertStatus = new Status('convert-status');
  const formats = byId<HTMLSelectElement>('convert-format');
  let opened: File;

  const select = (name: string) =>
    tensorStatus.run(async (port) => {
      const card = byId('tensor-card');
      byId('tensor-name').replaceChildren(...breakable(name));
      card.dataset.report = 'stale';
      try {
        const report = await engine.examine(port, opened, name);
        card.dataset.report = 'current';
        showTensorReport(report);
      } catch (error) {
        card.dataset.report = 'none';
        throw error;
      }
    });

  const listItem = ({ name, dtype, shape, numBytes }: TensorEntry, index: number) => {
    const radio = Object.assign(element('input', ''), {
      type: 'radio',
      name: 'tensor',
      checked: index === 0,
    });
    radio.addEventListener('change', () => select(name));
    const facts = element('small', '', `${dtype} [${shape.join(', ')}]`);
    return element(
      'label',
      '',
      radio,
      element('span', 'name', ...breakable(name)),
      facts,
      element('small', '', formatBytes(numBytes)),
    );
  };

  const open = (getFile: () => Promise<File> | File) =>
    status.run(async (port) => {
      const file = await getFile();
      const { format, entries } = await engine.list(port, file);
      if (entries.length === 0) throw new Error(`${file.name} holds no tensors.`);
      opened = file;
      byId('file-name').textContent = file.name;
      byId('file-summary').textContent =
        `${format}, ${plural(entries.length, 'tensor')}, ${formatBytes(file.size)}`;
      const list = byId('tensor-list');
      list.replaceChildren();
      entries.forEach((entry, index) => list.append(listItem(entry, index)));
      for (const option of formats.options) option.disabled = option.value === 'npy' && entries.length > 1;
      formats.value = format === 'gguf' ? 'safetensors' : format;
      convertStatus.cancel();
      convertStatus.say('');
      byId('inspect-result').hidden = false;
      select(entries[0].name);
    });

  onFile(byId('inspect-file'), byId('inspect-drop').closest('section')!, (file) => open(() => file));
  byId('inspect-sample').addEventListener('click', () => open(() => engine.sampleFile()));

  onSubmit(byId('convert-form'), () =>
    convertStatus.run(async (port) => {
      const dtype = byId<HTMLSelectElement>('convert-dtype').value as FloatDType;
      const format = formats.value as FileFormat;
      const name = `${opened.name.replace(/\.[^.]*$/, '')}.${dtype}.${format}`;
      const { blob, overflowed, underflowed, infinities, lostMetadata, lostProperties, flaws } =
        await engine.convert(port, opened, dtype, format);
      saveFile(blob, name);
      const warnings = [
        ...(overflowed > 0 ? [`${plural(overflowed, 'value')} overflowed.`] : []),
        ...(underflowed > 0 ? [`${plural(underflowed, 'value')} became zero.`] : []),
        ...(infinities > 0 ? [`${plural(infinities, 'infinite value')} became NaN.`] : []),
        ...(lostMetadata ? [`The metadata was left out, as ${format} cannot hold it.`] : []),
        ...(lostProperties
          ? [`The properties that are not text were left out, as ${format} cannot hold them.`]
          : []),
        ...flaws.map((flaw) => `${flaw}.`),
      ];
      const saved = `Saved ${name}, ${formatBytes(blob.size)}.`;
      convertStatus.say([saved, ...warnings].join(' '), warnings.length > 0 ? 'warned' : 'idle');
    }),
  );
}
