// What the example scripts share in a terminal.
import { createInterface } from 'node:readline';
import cliProgress from 'cli-progress';

/**
 * Runs `work` under a bar on standard error, which appears with its first report, and only in a terminal.
 * @template T
 * @param {string} label
 * @param {(onProgress: (progress: { stage?: string, loaded: number, total: number | null }) => void) => Promise<T>} work
 */
export async function withProgress(label, work) {
  const bar = new cliProgress.SingleBar(
    { format: '{bar} {percentage}%  {label}', barsize: 24, linewrap: true },
    cliProgress.Presets.shades_classic,
  );
  try {
    return await work(({ stage, loaded, total }) => {
      if (!total) return;
      if (!bar.isActive) bar.start(1, 0, { label });
      bar.update(loaded / total, { label: stage ? `${stage} of ${label}` : label });
    });
  } finally {
    bar.stop();
  }
}

/**
 * The lines of standard input that are not blank.
 * @param {string} what What a person at a terminal is asked for.
 */
export async function* linesOfInput(what) {
  if (process.stdin.isTTY) console.error(`Type ${what}, or Ctrl-D to finish.`);
  for await (const line of createInterface({ input: process.stdin })) if (line.trim()) yield line;
}

/**
 * Drops the control characters with which a file or a model could drive the terminal.
 * @param {string} text
 */
export function printable(text) {
  return text.replace(/[^\P{Cc}\n\t]/gu, '');
}

/**
 * @param {string} option
 * @param {string} text
 */
export function parseCount(option, text) {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new Error(`${option} must be a positive integer, not ${text}.`);
  return Number(text);
}

/**
 * Runs a script, and reports its failure in one line.
 * @param {() => Promise<void>} main
 */
export async function runScript(main) {
  // A reader such as `head` may have seen enough.
  process.stdout.on('error', (error) => {
    if (error.code !== 'EPIPE') throw error;
    process.exit();
  });
  try {
    await main();
  } catch (error) {
    console.error(printable(error instanceof Error ? error.message : String(error)));
    process.exitCode = 1;
  }
}
