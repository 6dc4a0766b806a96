// Checks of what a visitor can see and reach. They travel into the page as text, so each stands alone.

/** Whether an element is on the screen and clear of the bar: all of it, or if it is too tall for that, a screenful. */
export function isInView(element) {
  const view = element.ownerDocument.defaultView;
  const { top, bottom, left, right, height } = element.getBoundingClientRect();
  const barEnd = Math.max(view.document.querySelector('header').getBoundingClientRect().bottom, 0);
  const shown = Math.min(bottom, view.innerHeight) - Math.max(top, barEnd);
  const wanted = Math.min(height, view.innerHeight - barEnd - 20);
  return height > 0 && top >= barEnd - 1 && shown >= wanted - 1 && left >= 0 && right <= view.innerWidth;
}

/** Lists what is wider than its box or the screen, and the controls that are under `finger` pixels a side. */
export function layoutFaults(page, finger) {
  const faults = [];
  for (const element of page.querySelectorAll('header *, main *, footer *')) {
    if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
    const { left, right, width, height } = element.getBoundingClientRect();
    const name = `${element.localName}#${element.id} ${element.textContent.trim().slice(0, 30)}`;
    if (left < -0.5 || right > page.documentElement.clientWidth + 0.5)
      faults.push(`${name} is off the screen`);
    const holdsText = element.matches(
      'a, button, .button, .card, .table, th, td, dd, li, p, h2, h3, #chat, #tensor-list',
    );
    if (holdsText && element.clientWidth > 0 && element.scrollWidth > element.clientWidth + 1)
      faults.push(`${name} is clipped`);
    const isTarget = element.matches(
      'a, button, select, textarea, summary, .field input, label:has([type=file], [type=radio], [type=checkbox])',
    );
    if (isTarget && Math.min(width, height) < finger - 0.5) faults.push(`${name} is ${width} x ${height}`);
  }
  return faults;
}
