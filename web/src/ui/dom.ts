// Elements are built only from nodes and text, never from markup, so what a user's file says stays text.

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no element #${id}.`);
  return found as T;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function tableRow(heading: string, ...cells: (Node | string)[]): HTMLTableRowElement {
  const header = element('th', '', heading);
  header.scope = 'row';
  return element('tr', '', header, ...cells.map((cell) => element('td', '', cell)));
}

/** Fills a `dl` with labelled figures. */
export function showFigures(list: HTMLElement, figures: Record<string, string>): void {
  list.replaceChildren(
    ...Object.entries(figures).map(([label, value]) =>
      element('div', '', element('dt', '', label), element('dd', '', value)),
    ),
  );
}

/** Fills an `ol` with search results, each over a bar as long as its cosine. */
export function showMatches(list: HTMLElement, matches: { text: string; score: number }[]): void {
  list.replaceChildren(
    ...matches.map(({ text, score }) => {
      const item = element('li', '', element('span', '', text), element('b', '', score.toFixed(3)));
      item.style.setProperty('--score', `${100 * Math.max(score, 0)}%`);
      return item;
    }),
  );
}

export function onSubmit(form: HTMLElement, listener: () => void): void {
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    listener();
  });
}
