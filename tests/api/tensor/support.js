import * as ht from 'halftensor';

await ht.init();

export function accounts() {
  const { totalBytes, totalCount } = ht.memory();
  return { totalBytes, totalCount };
}

/** Runs `body` in a scope, after which the heap must hold what it held before. */
export function withoutLeaks(body) {
  const before = accounts();
  ht.scope(() => void body());
  expect(accounts()).toEqual(before);
}

export const scopedTest = (title, body) => test(title, () => withoutLeaks(body));

/** The call must throw a `TensorError` with this code, and leave the heap's accounts as they were. */
export function expectRefusal(code, call, message = /^[\w.]+: ./) {
  const before = accounts();
  let error;
  try {
    call();
  } catch (thrown) {
    error = thrown;
  }
  expect({ call: `${call}`, code: error?.code ?? error }).toEqual({ call: `${call}`, code });
  expect(error).toBeInstanceOf(ht.TensorError);
  expect(error.message).toMatch(message);
  expect(accounts()).toEqual(before);
}

export function expectRefusals(code, calls) {
  for (const call of calls) expectRefusal(code, call);
}

/** 0, 1, 2 and so on, in a shape. */
export function counting(shape, dtype = 'float32') {
  const length = shape.reduce((count, size) => count * size, 1);
  return ht.tensor(
    Array.from({ length }, (_, i) => i),
    { shape, dtype },
  );
}
