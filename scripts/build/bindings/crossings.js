// For each kind of type in bindings/embind/crossing.h, the TypeScript that checks, writes and reads it.

/** @typedef {import('./description.js').Type} Type */

/**
 * `value` and `label` are expressions.
 * @typedef {object} Crossing
 * @property {(type: Type) => string} type
 * @property {(type: Type, value: string, label: string) => string} [copy] Checks and copies what a user's getter
 *   may stand behind, before anything is written.
 * @property {(type: Type, value: string, label: string) => string} [put] Checks and writes an argument.
 * @property {(type: Type) => string} [take] Reads a result.
 * @property {(type: Type, value: string) => string} [wrap] Makes the public form of what `take` read.
 */

/**
 * The name of the array that lists a choice's values: `ht::Index::Kind` has `INDEX_KINDS`.
 * @param {Type} type
 */
export function namesOf({ name }) {
  const words = name.replace(/^ht::(bindings::)?/, '').replace(/::|(?<=[a-z])(?=[A-Z])/g, '_');
  return `${words.toUpperCase()}S`;
}

/** @param {Type} type */
export const isDType = (type) => type.name === 'ht::DType';

/** @param {Type} type */
const takesNull = ({ item }) => item.kind === 'tensor' || item.kind === 'operand';

/**
 * @param {string} check
 * @returns {Crossing}
 */
const numeric = (check) => ({
  type: () => 'number',
  put: (_, value, label) => `exchange.put(checks.${check}(op, ${label}, ${value}));`,
  take: () => 'exchange.take()',
});

/** @type {Record<string, Crossing>} */
const CROSSINGS = {
  void: { type: () => 'void' },
  boolean: {
    type: () => 'boolean',
    put: (_, value, label) => `exchange.putBoolean(${label}, ${value});`,
    take: () => 'exchange.take() !== 0',
  },
  number: numeric('checkFinite'),
  integer: numeric('checkInteger'),
  count: numeric('checkCount'),
  choice: {
    type: (type) => (isDType(type) ? 'DType' : `(typeof ${namesOf(type)})[number]`),
    put: (type, value, label) =>
      isDType(type)
        ? `exchange.putDType(${value});`
        : `exchange.put(checks.checkChoice(op, ${label}, ${value}, ${namesOf(type)}));`,
  },
  scalar: { type: () => 'Scalar', put: (_, value, label) => `exchange.putScalar(${label}, ${value});` },
  tensor: {
    type: () => 'tensors.Tensor',
    put: (_, value, label) => `tensors.putTensor(op, ${label}, ${value});`,
    take: () => 'exchange.takeTensor()',
    wrap: (_, value) => `tensors.adopt(${value})`,
  },
  operand: {
    type: () => 'tensors.Tensor | tensors.PlainNumbers | Scalar',
    put: (_, value, label) => `tensors.putOperand(op, ${label}, ${value});`,
  },
  pointer: {
    type: () => 'exchange.NativePointer',
    put: (_, value) => `exchange.put(${value}.address);`,
    take: () => 'exchange.takeHandle(exchange.POINTERS)',
  },
  quantized: {
    type: () => 'exchange.NativeQuantized',
    put: (_, value) => `exchange.put(${value}.address);`,
    take: () => 'exchange.takeHandle(exchange.QUANTIZED)',
  },
  handle: { type: () => 'exchange.NativeHandle', put: (_, value) => `exchange.put(${value}.address);` },
  optional: {
    type: (type) => `${typeOf(type.item)} | ${takesNull(type) ? 'null | ' : ''}undefined`,
    copy({ item }, value, label) {
      const copied = copy(item, value, label);
      return copied && `if (${value} !== undefined) ${copied}`;
    },
    put(type, value, label) {
      const isThere = `${value} ${takesNull(type) ? '!= null' : '!== undefined'}`;
      return `exchange.put(${isThere} ? 1 : 0);\nif (${isThere}) { ${put(type.item, value, label)} }`;
    },
  },
  list: {
    type: ({ item }) => `readonly (${typeOf(item)})[]`,
    copy({ item }, value, label) {
      // Users pass no records, so a list of them is the library's own.
      if (item.kind === 'record') return '';
      const check = { integer: 'checks.checkIntegers', tensor: 'tensors.checkTensors' }[item.kind];
      return `${value} = ${check ?? unsupported(item, 'in a list')}(op, ${label}, ${value});`;
    },
    put({ item }, value, label) {
      if (item.kind === 'integer') return `exchange.putIntegers(${value});`;
      const length = `exchange.${item.kind === 'tensor' ? 'put' : 'putLength'}(${value}.length);`;
      return `${length}\nfor (const item of ${value}) { ${put(item, 'item', `'one of ${label.slice(1)}`)} }`;
    },
    take: () => 'exchange.takeIntegers()',
  },
  record: {
    type: ({ fields }) => `{ ${fields.map(({ name, type }) => `${name}: ${typeOf(type)}`).join('; ')} }`,
    put: ({ fields }, value) =>
      fields.map(({ name, type }) => put(type, `${value}.${name}`, `'${name}'`)).join(' '),
    take: ({ fields }) => `{ ${fields.map(({ name, type }) => `${name}: ${take(type)}`).join(', ')} }`,
    wrap: ({ fields }, value) =>
      `{ ${fields.map(({ name, type }) => `${name}: ${wrap(type, `${value}.${name}`)}`).join(', ')} }`,
  },
};

/**
 * @param {Type} type
 * @param {string} role
 * @returns {never}
 */
function unsupported({ kind }, role) {
  throw new Error(`a ${kind} cannot be ${role}`);
}

/** @type {Crossing['type']} */
export const typeOf = (type) => CROSSINGS[type.kind].type(type);

/** @type {NonNullable<Crossing['copy']>} */
export const copy = (type, value, label) => CROSSINGS[type.kind].copy?.(type, value, label) ?? '';

/** @type {NonNullable<Crossing['put']>} */
export const put = (type, value, label) =>
  CROSSINGS[type.kind].put?.(type, value, label) ?? unsupported(type, 'an argument');

/** @type {NonNullable<Crossing['take']>} */
export const take = (type) => CROSSINGS[type.kind].take?.(type) ?? unsupported(type, 'a result');

/** @type {NonNullable<Crossing['wrap']>} */
export const wrap = (type, value) => CROSSINGS[type.kind].wrap?.(type, value) ?? value;
