// What bindings/embind/describe/ prints about the core.

/**
 * @typedef {object} Type
 * @property {string} kind
 * @property {Type} item Of an optional or a list.
 * @property {string} name Of a choice, in C++.
 * @property {string[]} names Of a choice's values.
 * @property {{ name: string, type: Type }[]} fields Of a record.
 */

/**
 * @typedef {object} Binding
 * @property {string} name
 * @property {boolean} isMethod
 * @property {string[]} labels One for each parameter but a method's receiver.
 * @property {Type[]} parameters
 * @property {Type} result
 */

/**
 * `kind` and `compute` are positions in their enums.
 * @typedef {{ name: string, bytes: number, kind: number, compute: number, precision: number, largest: number,
 *   minExponent: number, hasInfinity: boolean }} DTypeRow
 */

/**
 * @typedef {object} Description
 * @property {Record<string, number>} limits
 * @property {Type} errorCode
 * @property {Type} scalarKind
 * @property {Type} dtypeKind
 * @property {DTypeRow[]} dtypes
 * @property {{ name: string, values: number, bytes: number, canEncode: boolean }[]} blockFormats
 * @property {Binding[]} bindings
 */

/**
 * `ht::Reduction::kLogSumExp` is `logSumExp`. The rows of tables come with plain names.
 * @param {string} enumerator
 */
const plainName = (enumerator) => enumerator.replace(/^.*::k(.)/, (_, initial) => initial.toLowerCase());

/**
 * @param {string} json
 * @returns {Description}
 */
export function readDescription(json) {
  return JSON.parse(json, (key, value) => {
    if (!Array.isArray(value)) return value;
    // The program ends each list with a null.
    const items = value.slice(0, -1);
    return key === 'names' ? items.map(plainName) : items;
  });
}

/**
 * A type and all those within it.
 * @param {Type} type
 * @returns {Type[]}
 */
export function typesIn(type) {
  const inner = type.item ? [type.item] : (type.fields ?? []).map((field) => field.type);
  return [type, ...inner.flatMap(typesIn)];
}
