import { checkList, refuse } from '../../core/checks.js';

/** Passes a reply on until one of some texts appears in it, and holds back what could be the start of one. */
export class StopTexts {
  isFound = false;
  readonly #stops: readonly string[];
  #held = '';

  constructor(op: string, stop: unknown = []) {
    this.#stops = checkList(op, 'stop', typeof stop === 'string' ? [stop] : stop, (text) =>
      typeof text === 'string' && text !== '' ? text : refuse(op, 'stop', 'texts that are not empty', text),
    );
  }

  /** What can be shown now. If this is the reply's last text, nothing is held back. */
  pass(text: string, isLast: boolean): string {
    const all = this.#held + text;
    const found = this.#stops.map((stop) => all.indexOf(stop)).filter((index) => index >= 0);
    this.isFound = found.length > 0;
    if (this.isFound) return all.slice(0, Math.min(...found));
    let end = isLast ? all.length : 0;
    while (end < all.length && !this.#stops.some((stop) => stop.startsWith(all.slice(end)))) end++;
    this.#held = all.slice(end);
    return all.slice(0, end);
  }
}
