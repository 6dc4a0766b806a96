import { repository } from '../../support/server.js';
import { expected, job } from './job.js';
import { scratchProject } from './project.js';

const project = scratchProject();

// This compiles the whole core, from the last commit.
const TIMEOUT = 900_000;

test(
  'installing from a git URL builds the package',
  async () => {
    await project.run('npm', ['install', '--no-audit', `git+file://${repository}`], { timeout: TIMEOUT });
    project.write({
      'main.mjs': `import * as ht from 'halftensor'; console.log(JSON.stringify(await (${job})(ht)));`,
    });
    expect(JSON.parse((await project.run(process.execPath, ['main.mjs'])).stdout)).toEqual(expected);
  },
  TIMEOUT,
);
