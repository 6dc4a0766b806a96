import type { ModelChoice, ModelFacts } from '../shared/models.js';
import { button, byId, element } from './dom.js';
import { onChosen } from './files.js';
import type { Job } from './job.js';
import type { Status } from './status.js';

type Picked = ModelChoice['picked'];

interface Options {
  /** Checks the visitor's model by loading it. */
  load(job: Job, picked: Picked): Promise<void>;
  /** Called when the model is about to change, and again when it has. */
  onChange(): void;
  takesGguf?: boolean;
}

let picks = 0;

function chooser(label: string, settings: { webkitdirectory?: boolean }, listener: (files: File[]) => void) {
  const input = Object.assign(element('input', ''), { type: 'file', ...settings });
  onChosen(input, listener);
  return element('label', 'button plain', label, input);
}

/** Says which model a part runs, and lets the visitor give their own. The part's jobs wait while that loads. */
export class ModelPicker {
  picked: Picked;
  readonly #line = element('p', 'note');
  readonly #back: HTMLButtonElement;

  constructor(
    id: string,
    private readonly facts: ModelFacts,
    private readonly status: Status,
    private readonly options: Options,
  ) {
    this.#back = button(`Back to ${facts.title}`, () => this.#change(undefined), 'plain');
    const folder = chooser('Use a model folder', { webkitdirectory: true }, (files) => {
      const [name] = files[0].webkitRelativePath.split('/');
      // Safari drops a file's path on the way to a worker, but keeps its name.
      const source = files.map((file) => new File([file], file.webkitRelativePath || file.name));
      this.#change({ id: ++picks, name, source });
    });
    const gguf = chooser('Use your GGUF', {}, ([file]) =>
      this.#change({ id: ++picks, name: file.name, source: file }),
    );
    byId(id).append(
      this.#line,
      element('div', 'row', ...(options.takesGguf ? [gguf] : []), folder, this.#back),
    );
    this.#describe();
  }

  get title(): string {
    return this.picked?.name ?? this.facts.title;
  }

  #change(picked: Picked): void {
    this.options.onChange();
    this.status.prepare(async (job) => {
      if (picked) await this.options.load(job, picked);
      this.picked = picked;
      this.#describe();
      this.options.onChange();
      return { text: `Using ${this.title}.` };
    });
  }

  #describe(): void {
    const origin = this.picked ? 'from your device' : `a ${this.facts.download} download, kept for next time`;
    this.#line.replaceChildren('The model is ', element('b', '', this.title), `, ${origin}.`);
    this.#back.hidden = !this.picked;
  }
}
