/**
 * Gives a function to call at each change of some input. It runs one `compute` at a time, so typing never queues up,
 * and passes on only the result or the error of the newest.
 */
export function coalesce<Result>(
  compute: () => Promise<Result>,
  show: (result: Result) => void,
  fail: (error: unknown) => void,
): () => void {
  let last = Promise.resolve();
  let isWaiting = false;
  return () => {
    if (isWaiting) return;
    isWaiting = true;
    last = last.then(async () => {
      isWaiting = false;
      try {
        const result = await compute();
        if (!isWaiting) show(result);
      } catch (error) {
        if (!isWaiting) fail(error);
      }
    });
  };
}
