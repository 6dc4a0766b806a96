import * as ht from 'halftensor';

/** Runs a call that must throw, and checks that the heap's accounts end where they began. */
export function refusal(call) {
  const accounts = ({ totalBytes, totalCount }) => ({ totalBytes, totalCount });
  const before = accounts(ht.memory());
  let error;
  try {
    call();
  } catch (thrown) {
    error = thrown;
  }
  expect(error).toBeInstanceOf(ht.TensorError);
  expect(accounts(ht.memory())).toEqual(before);
  return error;
}
