// A file's tensors: to filter by name, to pick one to look at, and to leave some out of a conversion.
import type { TensorEntry } from '../../shared/conversion.js';
import { formatBytes, formatCount } from '../../shared/format.js';
import { byId, element } from '../../ui/dom.js';

const MOST_BREAKS = 16;
/** A mixture of experts has tens of thousands, which would freeze a phone. */
const MOST_ROWS = 500;

/** Lets a long name wrap after its first few dots. */
export function breakable(name: string): (Node | string)[] {
  const parts = name.split(/(?<=\.)/, MOST_BREAKS);
  return [...parts.flatMap((part) => [part, element('wbr', '')]), name.slice(parts.join('').length)];
}

const isReadable = ({ kind }: TensorEntry) => kind !== 'unreadable';

interface Listeners {
  onSelect(name: string): void;
  onKeep(entries: TensorEntry[]): void;
}

export class TensorList {
  readonly #list = byId('tensor-list');
  readonly #filter = byId<HTMLInputElement>('tensor-filter');
  readonly #keepAll = byId<HTMLInputElement>('keep-all');
  #entries: TensorEntry[] = [];
  #matching: TensorEntry[] = [];
  #kept = new Set<TensorEntry>();
  #selected?: TensorEntry;
  #boxes = new Map<TensorEntry, HTMLInputElement>();

  constructor(private readonly listeners: Listeners) {
    this.#filter.addEventListener('input', () => this.#fill());
    this.#keepAll.addEventListener('change', () => this.#keep(this.#matching, this.#keepAll.checked));
  }

  show(entries: TensorEntry[]): void {
    [this.#entries, this.#selected, this.#kept] = [entries, entries[0], new Set()];
    this.#filter.value = '';
    this.#fill();
    this.#keep(entries, true);
  }

  #keep(entries: TensorEntry[], isKept: boolean): void {
    for (const entry of entries.filter(isReadable)) this.#kept[isKept ? 'add' : 'delete'](entry);
    this.#markKept();
    this.listeners.onKeep(this.#entries.filter((entry) => this.#kept.has(entry)));
  }

  #markKept(): void {
    for (const [entry, box] of this.#boxes) {
      box.checked = this.#kept.has(entry);
      // Arrow keys move along the names, so Tab need not stop at every box.
      box.tabIndex = entry === this.#selected ? 0 : -1;
    }
    const kept = this.#matching.filter((entry) => this.#kept.has(entry)).length;
    const checked = kept > 0 && kept === this.#matching.filter(isReadable).length;
    Object.assign(this.#keepAll, { checked, indeterminate: kept > 0 && !checked });
  }

  #fill(): void {
    const wanted = this.#filter.value.trim().toLowerCase();
    this.#matching = this.#entries.filter(({ name }) => name.toLowerCase().includes(wanted));
    const [matches, total] = [this.#matching.length, this.#entries.length];
    byId('tensor-count').textContent = `${formatCount(matches)} of ${formatCount(total)}`;
    this.#boxes.clear();
    this.#list.replaceChildren(...this.#matching.slice(0, MOST_ROWS).map((entry) => this.#row(entry)));
    if (matches === 0) this.#list.append(element('p', 'note', 'No name has that in it.'));
    if (matches > MOST_ROWS)
      this.#list.append(
        element('p', 'note', `${formatCount(matches - MOST_ROWS)} more. Filter to find them.`),
      );
    this.#list.scrollTop = 0;
    this.#markKept();
  }

  #row(entry: TensorEntry): HTMLElement {
    const { name, type, shape, numBytes } = entry;
    const radio = Object.assign(element('input', ''), {
      type: 'radio',
      name: 'tensor',
      checked: entry === this.#selected,
    });
    const select = () => {
      [this.#selected, radio.checked] = [entry, true];
      this.#markKept();
      this.listeners.onSelect(name);
    };
    // Not `change`, since picking a tensor again asks for its report again. An arrow key also clicks.
    radio.addEventListener('click', select);
    radio.addEventListener('keydown', ({ key }) => key === 'Enter' && select());

    const box = Object.assign(element('input', ''), {
      type: 'checkbox',
      ariaLabel: `Keep ${name}`,
      disabled: !isReadable(entry),
    });
    box.addEventListener('change', () => this.#keep([entry], box.checked));
    this.#boxes.set(entry, box);

    const facts = [`${type} [${shape.join(', ')}]`, formatBytes(numBytes)].map((fact) =>
      element('small', '', fact),
    );
    return element(
      'div',
      '',
      element('label', 'pick', radio, element('span', 'name', ...breakable(name)), ...facts),
      element('label', 'keep', box),
    );
  }
}
