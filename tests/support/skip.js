// The only way to skip a test. ESLint refuses any other, since Jest would give no reason.

/** Jest's `test` and `describe`, or if `isSkipped`, ones that print `reason` and run nothing. */
export function skipIf(isSkipped, reason) {
  if (!isSkipped) return { test, describe };
  const skipping = (define) => (title, body) => {
    process.stderr.write(`Skipping "${title}": ${reason}.\n`);
    define.skip(title, body);
  };
  return { test: skipping(test), describe: skipping(describe) };
}

export const skipIfSanitized = (reason) => skipIf(process.env.HALFTENSOR_SANITIZED, reason);
