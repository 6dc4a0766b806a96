// What the example scripts share in a terminal.
import { createInterface } from 'node:readline';
import cliProgress from 'cli-progress';

const bar = new cliProgress.SingleBar(
  { format: '{bar} {percentage}%  {label}', barsize: 24, linewrap: true, stopOnComplete: true },
  cliProgress.Presets.shades_classic,
);

/**
 * An `onProgress` that draws a bar on standard error, if that is a terminal.
 * @param {string} label
 * @returns {(progress: { stage?: string, loaded: number, total: number | null }) => void}
 */
export function progressOf(label) {
  return ({ stage, loaded, total }) => {
    if (!total) return;
    if (!bar.isActive && loaded < total) bar.start(1, 0, { label: stage ? `${stage} of ${label}` : label });
    if (bar.isActive) bar.update(loaded / total);
  };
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
 * @template {string} Choice
 * @param {string} option
 * @param {string} text
 * @param {Choice[]} choices
 */
export function parseChoice(option, text, choices) {
  const choice = choices.find((each) => each === text);
  if (!choice) throw new Error(`${option} must be one of ${choices.join(', ')}, not ${text}.`);
  return choice;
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
    bar.stop();
    console.error(printable(error instanceof Error ? error.message : String(error)));
    process.exitCode = 1;
  }
}
