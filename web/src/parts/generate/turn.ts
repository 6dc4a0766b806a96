// A question and its answer, as the chat shows them.
import { formatBytes, formatCount, plural } from '../../shared/format.js';
import { byId, element } from '../../ui/dom.js';
import type { Reply } from '../../worker/chat.js';

function remarksOn({ limit, tokens, forgotten }: Reply): string[] {
  return [
    limit === 'tokens' &&
      `Cut off at ${formatCount(tokens)} tokens. Raise “Most tokens” for a longer answer.`,
    limit === 'context' && "Cut off, as the model's context is full.",
    forgotten > 0 &&
      `The model had no room for the first ${forgotten > 1 ? plural(forgotten, 'turn') : 'turn'}.`,
  ].filter((remark) => remark !== false);
}

export class Turn {
  readonly #chat = byId('chat');
  readonly #answer = element('p', 'answer');
  readonly #remarks = element('p', 'note loss');
  readonly #figures = element('p', 'note');
  readonly #root: HTMLElement;

  constructor(
    readonly question: string,
    private readonly model: string,
  ) {
    this.#root = element(
      'div',
      'turn',
      element('p', 'question', question),
      this.#answer,
      this.#remarks,
      this.#figures,
    );
    // A screen reader should read the answer once, and not at each token.
    this.#root.ariaBusy = 'true';
    this.#chat.append(this.#root);
    this.#chat.scrollTop = this.#chat.scrollHeight;
  }

  get answer(): string {
    return this.#answer.textContent;
  }

  show(reply: Reply): void {
    const { text, tokens, tokensPerSecond, weightBytes } = reply;
    const speed = tokens > 1 ? `, ${tokensPerSecond.toFixed(1)} a second` : '';
    this.#following(() => {
      this.#answer.textContent = text;
      this.#remarks.textContent = remarksOn(reply).join(' ');
      this.#figures.textContent = `${plural(tokens, 'token')}${speed} · ${this.model}, ${formatBytes(weightBytes)}`;
    });
  }

  end(isWhole: boolean): void {
    this.#root.ariaBusy = 'false';
    if (!isWhole) this.#following(() => this.#remarks.prepend('Stopped before its end. '));
  }

  remove(): void {
    this.#root.remove();
  }

  /** Keeps the chat's end in view, unless the visitor has scrolled back. */
  #following(change: () => void): void {
    const chat = this.#chat;
    const isAtEnd = chat.scrollHeight - chat.scrollTop - chat.clientHeight < 8;
    change();
    if (isAtEnd) chat.scrollTop = chat.scrollHeight;
  }
}
