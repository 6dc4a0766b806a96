/** Shows the part that the address names, so each can be linked to and Back works. */
export function setUpNavigation(): void {
  const parts = [...document.querySelectorAll<HTMLElement>('[data-part]')];
  const show = () => {
    const current = parts.find((part) => `#${part.dataset.part}` === location.hash) ?? parts[0];
    for (const part of parts) part.hidden = part !== current;
    for (const link of document.querySelectorAll<HTMLAnchorElement>('nav a')) {
      link.ariaCurrent = link.hash === `#${current.dataset.part}` ? 'page' : null;
    }
  };
  addEventListener('hashchange', show);
  show();
}
