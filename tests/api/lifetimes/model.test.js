// Random chains of views, writes, overlapping copies and disposals, against a model in plain JavaScript.
import fc from 'fast-check';
import * as ht from 'halftensor';
import { accounts, expectRefusal } from '../tensor/support.js';
import { Model, coordinatesOf } from './model.js';

/** Each holds the values 0 to 99 exactly. */
const DTYPES = ['float16', 'bfloat16', 'float32', 'float64', 'int8', 'uint16', 'int64'];
const MOST_AXES = 5;

const REVERSED = { start: null, stop: null, step: -1 };
const WITHOUT_FIRST = { start: 1, stop: null, step: 1 };
const WITHOUT_LAST = { start: null, stop: -1, step: 1 };

function sliced({ tensor, model }, axis, bounds) {
  const text = `${bounds.start ?? ''}:${bounds.stop ?? ''}:${bounds.step}`;
  return { tensor: tensor.slice(...Array(axis).fill(':'), text), model: model.slice(axis, bounds) };
}

/** The model's methods have the library's names. */
const both = ({ tensor, model }, name, ...args) => ({
  tensor: tensor[name](...args),
  model: model[name](...args),
});

function write({ model }, inLibrary, inModel) {
  if (model.isReadOnly) return expectRefusal('ARGUMENT', inLibrary, /read-only/);
  inLibrary();
  inModel();
}

function copy(target, source) {
  if (target.model.cells.length === 0 && source.model.cells.length > 0) return;
  write(
    target,
    () => target.tensor.copyFrom(source.tensor),
    () => target.model.copyFrom(source.model),
  );
}

/** Each takes a live pair and the step's random choices, and may return a new pair. */
const ANY_RANK = {
  expandDims: (x, { a }) =>
    x.model.shape.length < MOST_AXES && both(x, 'expandDims', a % (x.tensor.rank + 1)),
  broadcast: (x) => x.model.shape.length < MOST_AXES && both(x, 'broadcastTo', [2, ...x.model.shape]),
  convert({ tensor, model }, { a }) {
    const { values } = model;
    return { tensor: tensor.to(DTYPES[a % DTYPES.length]), model: Model.of(model.shape, (i) => values[i]) };
  },
  flatten({ tensor, model }) {
    // Whether this is a view or a copy is the library's choice, so only its values are compared.
    expect(ht.scope(() => Array.from(tensor.flatten().toTypedArray(), Number))).toEqual(model.values);
  },
  fill: (x, { a }) =>
    write(
      x,
      () => x.tensor.fill(a),
      () => x.model.copyFrom(Model.of([], () => a)),
    ),
  setFloat(x, { a, b }) {
    const at = coordinatesOf(x.model.shape)[b % x.model.cells.length];
    if (!at) return;
    write(
      x,
      () => x.tensor.setFloat(a, ...at),
      () => (x.model.cellAt(at).value = a),
    );
  },
  copyFromArray(x, { a }) {
    const source = Model.of(x.model.shape, (i) => (a + 7 * i) % 100);
    write(
      x,
      () => x.tensor.copyFrom(Int32Array.from(source.values)),
      () => x.model.copyFrom(source),
    );
  },
  copyFromOther(x, { b }, pairs) {
    const fits = ({ model: { shape } }) =>
      shape.every((size, axis) => [1, x.model.shape.at(axis - shape.length)].includes(size)) &&
      shape.length <= x.model.shape.length;
    const sources = pairs.filter(fits);
    copy(x, sources[b % sources.length]);
  },
  dispose(x, _, pairs) {
    if (pairs.length === 1) return;
    pairs.splice(pairs.indexOf(x), 1);
    x.tensor.dispose();
    expectRefusal('DISPOSED', () => x.tensor.toArray());
  },
};

const WITH_AN_AXIS = {
  slice: (x, { axis, bounds }) => sliced(x, axis, bounds),
  get: (x, { a }) => x.model.shape[0] > 0 && both(x, 'get', a % x.model.shape[0]),
  swapAxes: (x, { axis, b }) => both(x, 'swapAxes', axis, b % x.tensor.rank),
  flip: (x, { axis }) => ({ tensor: x.tensor.flip(axis), model: x.model.slice(axis, REVERSED) }),
  reverseInPlace: (x, { axis }) => ht.scope(() => copy(x, sliced(x, axis, REVERSED))),
  shiftInPlace(x, { axis, b }) {
    const [to, from] = b % 2 ? [WITHOUT_FIRST, WITHOUT_LAST] : [WITHOUT_LAST, WITHOUT_FIRST];
    ht.scope(() => copy(sliced(x, axis, to), sliced(x, axis, from)));
  },
};

const ACTIONS = { ...ANY_RANK, ...WITH_AN_AXIS };
const bound = fc.option(fc.integer({ min: -7, max: 7 }), { freq: 2 });
const step = fc.record({
  action: fc.constantFrom(...Object.keys(ACTIONS)),
  operand: fc.nat(99),
  a: fc.nat(99),
  b: fc.nat(9999),
  bounds: fc.record({ start: bound, stop: bound, step: fc.constantFrom(1, 2, 3, -1, -2) }),
});

function runChain(shape, dtype, steps) {
  const { totalCount } = accounts();
  const model = Model.of(shape, (i) => i % 100);
  const pairs = [{ model, tensor: ht.tensor(model.values, { shape, dtype }) }];
  for (const choices of steps) {
    const x = pairs[choices.operand % pairs.length];
    if (x.tensor.rank === 0 && choices.action in WITH_AN_AXIS) continue;
    const made = ACTIONS[choices.action](x, { ...choices, axis: choices.a % x.tensor.rank }, pairs);
    if (made) pairs.push(made);

    const actual = pairs.map(({ tensor }) => `${tensor.shape}: ${tensor.toTypedArray()}`);
    expect(actual).toEqual(pairs.map(({ model }) => `${model.shape}: ${model.values}`));
    expect(accounts().totalCount - totalCount).toBe(new Set(pairs.map(({ model }) => model.storage)).size);
  }
  for (const { tensor } of pairs) tensor.dispose();
  expect(accounts().totalCount).toBe(totalCount);
}

test('the library agrees with the model after every step, and ends with nothing allocated', () => {
  const shape = fc.array(fc.constantFrom(2, 3, 5, 1, 9, 4, 2, 3, 0), { maxLength: 3, minLength: 1 });
  const steps = fc.array(step, { maxLength: 30, size: 'max' });
  fc.assert(fc.property(shape, fc.constantFrom(...DTYPES), steps, runChain), { seed: 20_160, numRuns: 400 });
});
