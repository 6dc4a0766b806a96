// The visitor's texts, which the browser keeps. Each has a key of its own, so two tabs do not overwrite each other's.

const PREFIX = 'halftensor-demo:';
const TEXT = `${PREFIX}text:`;
const EMBEDDED = `${PREFIX}embedded`;

export interface SavedText {
  id: string;
  /** Of the file that it came from. */
  name?: string;
  body: string;
}

/** Gives `undefined` where storage is full or forbidden. */
function attempt<Result>(use: () => Result): Result | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

const keys = () => attempt(() => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) ?? [];

export const newText = (body: string, name?: string): SavedText => ({
  id: `${Date.now()}-${Math.random().toString(36).slice(2)}`,
  name,
  body,
});

/** Oldest first. */
export function loadTexts(): SavedText[] {
  return keys()
    .filter((key) => key.startsWith(TEXT))
    .sort()
    .flatMap((key) => attempt(() => JSON.parse(localStorage[key]) as SavedText) ?? []);
}

/** Gives whether the browser took it. A blank text is removed. */
export function saveText(text: SavedText): boolean {
  const done = attempt(() => {
    if (text.body.trim()) localStorage.setItem(TEXT + text.id, JSON.stringify(text));
    else localStorage.removeItem(TEXT + text.id);
    return true;
  });
  return done ?? false;
}

/** Whether the texts were searchable, by the page's own model, when it was last open. */
export const wereEmbedded = (): boolean => keys().includes(EMBEDDED);

export function markEmbedded(isEmbedded: boolean): void {
  attempt(() => (isEmbedded ? localStorage.setItem(EMBEDDED, '') : localStorage.removeItem(EMBEDDED)));
}

export function clearTexts(): void {
  for (const key of keys()) localStorage.removeItem(key);
  dispatchEvent(new StorageEvent('storage'));
}

/** Calls `listener` when the texts are cleared, or another tab changes one. */
export function onOutsideChange(listener: () => void): void {
  addEventListener('storage', ({ key }) => (key === null || key.startsWith(TEXT)) && listener());
}
