// A typed TypeScript function for each binding, which checks its arguments and makes the call.
import { TaskError } from '../../lib/process.js';
import { copy, isDType, namesOf, put, take, typeOf, wrap } from './crossings.js';
import { typesIn } from './description.js';

/** @typedef {import('./description.js').Binding} Binding */

/** What core/exchange.ts calls the class of each kind of handle. */
const HANDLE_CLASSES = { tensor: 'TENSORS', quantized: 'QUANTIZED', pointer: 'POINTERS' };

/** @param {Binding} binding */
const typesOf = ({ parameters, result }) => [...parameters, result].flatMap(typesIn);

/**
 * The lowest folder of bindings/js/ that knows all of a binding's types.
 * @param {Binding} binding
 */
function layerOf(binding) {
  const kinds = typesOf(binding).map(({ kind }) => kind);
  if (kinds.includes('pointer')) return 'tensorflow';
  return kinds.some((kind) => ['tensor', 'operand', 'quantized'].includes(kind)) ? 'tensor' : 'core';
}

/**
 * `the other operand` is `otherOperand`. Equal ones are numbered.
 * @param {string[]} labels
 */
function parameterNames(labels) {
  const names = labels.map((label) =>
    label.replace(/^(the|an?) /, '').replace(/ (.)/g, (_, initial) => initial.toUpperCase()),
  );
  return names.map((name, i) => (names.indexOf(name) === names.lastIndexOf(name) ? name : name + (i + 1)));
}

/** @param {Binding} binding */
function callOf({ name, isMethod, labels, parameters, result }) {
  const receiver = isMethod ? parameters[0] : undefined;
  const types = parameters.slice(isMethod ? 1 : 0);
  if (labels.length !== types.length) {
    throw new TaskError(`the binding ${name} has ${types.length} parameters but ${labels.length} labels`);
  }
  const args = parameterNames(labels).map((value, i) => ({ type: types[i], value, label: `'${labels[i]}'` }));
  const declared = [...(receiver ? [{ type: receiver, value: 'self' }] : []), ...args];
  const count = (/** @type {string} */ kind) => typesIn(result).filter((type) => type.kind === kind).length;
  const handles = Object.entries(HANDLE_CLASSES).filter(([kind]) => count(kind) > 0);
  if (handles.length > 1) throw new TaskError(`the binding ${name} gives handles of two classes`);
  const tensors = count('tensor');

  const target = receiver?.kind === 'tensor' ? 'tensors.nativeOf(op, self)' : 'self';
  const body = [
    ...args.map(({ type, value, label }) => copy(type, value, label)),
    receiver ? `const { object } = ${target};\nexchange.begin(op);` : 'const object = exchange.begin(op);',
    ...args.map(({ type, value, label }) => put(type, value, label)),
    ...handles.map(([kind, owner]) => `exchange.putSpares(exchange.${owner}, ${count(kind)});`),
    `exchange.finish(object.${name}());`,
  ];
  // Making a Tensor may call the core again, so every result is read first.
  if (tensors > 0 && result.kind === 'record') {
    body.push(`const results = ${take(result)};`, `return ${wrap(result, 'results')};`);
  } else if (result.kind !== 'void') {
    body.push(`return ${tensors ? wrap(result, take(result)) : take(result)};`);
  }

  // The caller knows the dtype of a result.
  const [generic, returned] =
    result.kind === 'tensor' ? ['<D extends DType = DType>', 'tensors.Tensor<D>'] : ['', typeOf(result)];
  const list = ['op: string', ...declared.map(({ type, value }) => `${value}: ${typeOf(type)}`)].join(', ');
  const statements = body.filter(Boolean).join('\n').replace(/^/gm, '  ');
  return `export function ${name}${generic}(${list}): ${returned} {\n${statements}\n}`;
}

/**
 * @param {string} layer
 * @param {Binding[]} bindings
 */
function moduleOf(layer, bindings) {
  const choices = bindings.flatMap(typesOf).filter((type) => type.kind === 'choice' && !isDType(type));
  const lists = choices.map(
    (type) => `export const ${namesOf(type)} = ${JSON.stringify(type.names)} as const;`,
  );
  const imports = [
    "import * as checks from '../core/checks.js';",
    "import type { DType, Scalar } from '../core/dtypes.js';",
    "import * as exchange from '../core/exchange.js';",
    ...(layer === 'core' ? [] : ["import * as tensors from '../tensor/tensor.js';"]),
  ];
  return [imports.join('\n'), ...new Set(lists), ...bindings.map(callOf)].join('\n\n');
}

/**
 * @param {Binding[]} bindings
 * @returns {Record<string, string>} Sources by their paths under bindings/js/.
 */
export function callModules(bindings) {
  const layers = [...new Set(bindings.map(layerOf))];
  const sourceOf = (/** @type {string} */ layer) =>
    moduleOf(
      layer,
      bindings.filter((binding) => layerOf(binding) === layer),
    );
  return Object.fromEntries(layers.map((layer) => [`${layer}/native.generated.ts`, sourceOf(layer)]));
}
