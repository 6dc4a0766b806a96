import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from '../../support/server.js';

const { bin } = JSON.parse(readFileSync(join(repository, 'package.json'), 'utf8'));
export const COMMAND = join(repository, bin.halftensor);

export const run = (...args) =>
  new Promise((resolve) => {
    execFile(process.execPath, [COMMAND, ...args], (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });

export const warningsIn = (stderr) => stderr.replaceAll('halftensor: warning: ', '').split('\n').slice(0, -1);
