// What the example scripts share in a terminal.
import cliProgress from 'cli-progress';

/**
 * A bar on standard error, which appears with the first call of `show`, and only in a terminal.
 * @param {string} label
 * @param {string} unit
 */
export function progressBar(label, unit) {
  const bar = new cliProgress.SingleBar(
    { format: `{bar} {percentage}%  {value}/{total} ${unit}  ${label}`, barsize: 24, linewrap: true },
    cliProgress.Presets.shades_classic,
  );
  let isStarted = false;
  return {
    /**
     * @param {number} done
     * @param {number} total
     */
    show(done, total) {
      if (!isStarted) bar.start(total, done);
      isStarted = true;
      bar.setTotal(total);
      bar.update(done);
    },
    stop: () => bar.stop(),
  };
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
