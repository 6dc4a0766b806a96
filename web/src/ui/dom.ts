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

export function button(label: string, onClick: () => void, className = ''): HTMLButtonElement {
  const made = Object.assign(element('button', className, label), { type: 'button' as const });
  made.addEventListener('click', onClick);
  return made;
}

/**
 * Fills a table's body with rows, each a heading and its cells. A row's lone cell spans the table. The others carry
 * their column's name, for a layout too narrow to have columns.
 */
export function showRows(body: HTMLElement, rows: [string, ...(Node | string)[]][]): void {
  const [, ...names] = [...body.closest('table')!.querySelectorAll('thead th')].map((th) => th.textContent);
  body.replaceChildren(
    ...rows.map(([heading, ...contents]) => {
      const cells = contents.map((content) => element('td', '', content));
      if (cells.length === 1) Object.assign(cells[0], { colSpan: names.length, className: 'quiet' });
      else cells.forEach((cell, column) => (cell.dataset.label = names[column]));
      return element('tr', '', Object.assign(element('th', '', heading), { scope: 'row' }), ...cells);
    }),
  );
}

/** Fills a `dl` with labelled figures. */
export function showFigures(list: HTMLElement, figures: Record<string, string>): void {
  list.replaceChildren(
    ...Object.entries(figures).map(([label, value]) =>
      element('div', '', element('dt', '', label), element('dd', '', value)),
    ),
  );
}

/** Fills an `ol` with results, each over a bar as long as its score, and with any remark under its text. */
export function showMatches(
  list: HTMLElement,
  matches: { text: string; score: number; remark?: string }[],
  format = (score: number) => score.toFixed(3),
): void {
  list.replaceChildren(
    ...matches.map(({ text, score, remark }) => {
      const words = element('span', '', text, ...(remark ? [element('small', '', remark)] : []));
      const item = element('li', '', words, element('b', '', format(score)));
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
