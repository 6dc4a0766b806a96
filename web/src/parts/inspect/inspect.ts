import { formatBytes, plural, quote } from '../../shared/format.js';
import { byId } from '../../ui/dom.js';
import { ask } from '../../ui/engine.js';
import { onFile } from '../../ui/files.js';
import type { Job } from '../../ui/job.js';
import { reveal } from '../../ui/navigation.js';
import { Status } from '../../ui/status.js';
import { ConvertForm } from './convert-form.js';
import { breakable, TensorList } from './tensor-list.js';
import { showTensorReport } from './tensor-report.js';

export function setUpInspect(): void {
  const status = new Status('inspect-status');
  const tensorStatus = new Status('tensor-status');
  const [result, fileCard, tensorCard] = ['inspect-result', 'file-card', 'tensor-card'].map((id) => byId(id));
  const convertForm = new ConvertForm();
  let opened: File;

  const examine = (name: string, isAsked: boolean) =>
    tensorStatus.run(async (job) => {
      byId('tensor-name').replaceChildren(...breakable(name));
      // The last report keeps its room meanwhile, so that the page does not jump.
      tensorCard.dataset.report = tensorCard.dataset.report === 'none' ? 'none' : 'stale';
      try {
        const report = await job.ask('examine', opened, name);
        tensorCard.dataset.report = 'current';
        showTensorReport(report);
      } catch (error) {
        tensorCard.dataset.report = 'none';
        throw error;
      }
      // Beside the list, scrolling to the report's end would move the list from under the pointer.
      const isBesideList = tensorCard.offsetTop === fileCard.offsetTop;
      return { results: [isBesideList ? byId('tensor-figures') : tensorCard, byId('tensor-head')] };
    }, isAsked);

  const list = new TensorList({
    onSelect: (name) => examine(name, true),
    onKeep: (entries) => convertForm.keep(entries),
  });

  const open = (getFile: (job: Job) => Promise<File> | File) =>
    status.run(async (job) => {
      result.hidden = true;
      tensorStatus.reset();
      convertForm.reset();
      const file = await getFile(job);
      const { format, entries, warnings } = await job.ask('list', file);
      if (entries.length === 0) throw new Error(`${quote(file.name)} holds no tensors.`);
      opened = file;
      byId('file-name').textContent = file.name;
      byId('file-summary').textContent =
        `${format}, ${plural(entries.length, 'tensor')}, ${formatBytes(file.size)}`;
      convertForm.open(file, format);
      list.show(entries);
      tensorCard.dataset.report = 'none';
      result.hidden = false;
      examine(entries[0].name, false);
      return {
        text: warnings.map((warning) => `${warning}.`).join(' '),
        isWarning: true,
        results: [fileCard],
      };
    });

  onFile(byId('inspect-file'), result.closest('section')!, open);
  byId('inspect-sample').addEventListener('click', () => open((job) => job.wait(ask('sampleFile'))));
  byId('back-to-list').addEventListener('click', () => reveal(fileCard));
}
