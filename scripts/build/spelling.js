// Spells like code alike, so that gzip finds more repeats. No instruction changes its meaning.

/** The number from which each type's locals are counted, if parameters and earlier types leave it free. */
const FIRST_NUMBERS = { i32: 8, v128: 32, i64: 32, f32: 32, f64: 32 };

const LOCAL_USE = /(?<=local\.\w+ )\$\w+/g;

/**
 * Numbers the locals of each type by their first use. Unused ones fill the gaps, which costs no byte.
 * @param {string} func
 */
function renumbered(func) {
  const declared = /^ {4}\(local .*\n/m.exec(func)?.[0];
  if (!declared) return func;
  const types = new Map(
    Array.from(declared.matchAll(/\(local (\$\w+) (\w+)\)/g), ([, name, type]) => [name, type]),
  );
  const used = [...new Set(func.match(LOCAL_USE))];
  const parameters = func.match(/\(param \$/g)?.length ?? 0;
  /** @type {string[]} */
  const locals = [];
  const renamed = new Map();
  for (const [type, first] of Object.entries(FIRST_NUMBERS)) {
    for (const name of used.filter((name) => types.get(name) === type)) {
      while (parameters + locals.length < first) locals.push(locals.at(-1) ?? 'i32');
      renamed.set(name, `$p${parameters + locals.length}`);
      locals.push(type);
    }
  }
  const list = locals.map((type, i) => `(local $p${parameters + i} ${type})`).join(' ');
  return func
    .replace(LOCAL_USE, (name) => renamed.get(name) ?? name)
    .replace(declared, () => `    ${list}\n`);
}

/**
 * An access's alignment is only a hint, so each gets the default.
 * @param {string} text A module in which locals are used by name.
 */
export function spellAlike(text) {
  const parts = text.replace(/ align=\d+/g, '').split(/^(?= {2}\()/m);
  return parts.map((part) => (part.startsWith('  (func ') ? renumbered(part) : part)).join('');
}
