/** Time for a download on a slow line, or for llama.cpp's build, which uses only SSE3. */
export const LONG = 1_200_000;

/** Prints a measured figure, which the manual may quote. */
export const report = (what, figure) => process.stderr.write(`${what}: ${figure}\n`);
