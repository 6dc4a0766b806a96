// The list of the visitor's texts, and the box in which one of them is edited.
import { quote } from '../../shared/format.js';
import { byId } from '../../ui/dom.js';
import type { TitledText } from '../../worker/text-search.js';
import sampleText from './sample-text.txt?raw';
import { loadTexts, newText, onOutsideChange, type SavedText, saveText } from './saved-texts.js';

const LONGEST_TITLE = 28;
const SAMPLE = sampleText.trim();

/** Whether it holds the visitor's own words. */
const isOwn = ({ body }: SavedText) => body.trim() !== '' && body !== SAMPLE;

function titleOf({ name, body }: SavedText): string {
  if (body === SAMPLE) return 'Sample';
  const line = /\S.*/.exec(body)?.[0] ?? 'New text';
  return name ?? (line.length > LONGEST_TITLE ? `${line.slice(0, LONGEST_TITLE).trimEnd()}…` : line);
}

export class TextEditor {
  readonly #choice = byId<HTMLSelectElement>('text-choice');
  readonly #box = byId<HTMLTextAreaElement>('text-input');
  #texts: SavedText[] = [];
  #current!: SavedText;

  /** @param onChange Called whenever the words to be searched change. */
  constructor(private readonly onChange: () => void) {
    this.#load();
    onOutsideChange(() => {
      this.#load();
      onChange();
    });
    this.#choice.addEventListener('change', () => this.#show(this.#texts[this.#choice.selectedIndex]));
    this.#box.addEventListener('input', () => {
      this.#write(this.#box.value);
      this.#choice.selectedOptions[0].text = titleOf(this.#current);
    });
    byId('text-new').addEventListener('click', () => {
      this.add('');
      this.#box.focus();
    });
    byId('text-delete').addEventListener('click', () => this.#delete());
  }

  get texts(): TitledText[] {
    return this.#texts.map((text) => ({ title: titleOf(text), body: text.body }));
  }

  /** It takes the place of the sample, and of blank texts. */
  add(body: string, name?: string): void {
    const text = newText('', name);
    this.#texts = [...this.#texts.filter(isOwn), text];
    this.#current = text;
    this.#write(body);
    this.#show(text);
  }

  #load(): void {
    const saved = loadTexts();
    this.#texts = saved.length > 0 ? saved : [newText(SAMPLE)];
    this.#show(this.#texts.find(({ id }) => id === this.#current?.id) ?? this.#texts.at(-1)!);
  }

  #delete(): void {
    const text = this.#current;
    if (isOwn(text) && !confirm(`Delete ${quote(titleOf(text))} from this browser?`)) return;
    this.#write('');
    this.#texts = this.#texts.filter((each) => each !== text);
    if (this.#texts.length === 0) this.#texts.push(newText(''));
    this.#show(this.#texts.at(-1)!);
  }

  #write(body: string): void {
    this.#current.body = body;
    byId('text-unsaved').hidden = saveText(body === SAMPLE ? { ...this.#current, body: '' } : this.#current);
    this.onChange();
  }

  #show(text: SavedText): void {
    this.#current = text;
    this.#choice.replaceChildren(
      ...this.#texts.map((each) => new Option(titleOf(each), '', false, each === text)),
    );
    this.#box.value = text.body;
  }
}
