// Decides what is on the screen.

const listeners = new Map<string, () => void>();

/** Calls `listener` each time the part is shown. */
export function onShow(part: string, listener: () => void): void {
  listeners.set(part, listener);
}

/** Shows the part that the address names, from its top, so each can be linked to and Back works. */
export function setUpNavigation(): void {
  const parts = [...document.querySelectorAll<HTMLElement>('[data-part]')];
  const links = document.querySelectorAll<HTMLAnchorElement>('header a');
  const show = () => {
    const current = parts.find((part) => `#${part.dataset.part}` === location.hash) ?? parts[0];
    const name = current.dataset.part!;
    for (const part of parts) part.hidden = part !== current;
    for (const link of links) link.ariaCurrent = link.hash === `#${name}` ? 'page' : null;
    scrollTo(0, 0);
    listeners.get(name)?.();
  };
  history.scrollRestoration = 'manual';
  addEventListener('hashchange', show);
  for (const link of links) link.addEventListener('click', () => scrollTo(0, 0));
  show();
}

/**
 * Scrolls as little as it takes to show each element in turn. It leaves alone a visitor who has gone on to another
 * part, or is typing in another tool.
 */
export function reveal(...elements: HTMLElement[]): void {
  const field = document.activeElement?.closest('textarea, input:is([type=search], [type=number])');
  for (const each of elements) {
    if (field && !field.closest('[data-tool]')?.contains(each)) continue;
    each.scrollIntoView({ block: 'nearest' });
  }
}
