// Test runners that put jsdom's globals in place of Node's.
import { join } from 'node:path';
import { currentNode, oldestNode } from '../../../scripts/lib/toolchain.js';
import { repository } from '../../support/server.js';
import { expectedFiles, filesJob } from './files-job.js';
import { expected, job } from './job.js';
import { projectWithTarball, tools } from './project.js';

const project = await projectWithTarball();

const testAfter = (imports) => `${imports}
  test('jobs', async () => {
    expect(navigator.userAgent).toContain('jsdom');
    expect(await (${job})(ht)).toEqual(${JSON.stringify(expected)});
    expect(await ${filesJob}).toEqual(${JSON.stringify(expectedFiles)});
  }, 60000);`;

const passed = { success: true, numPassedTests: 1 };

describe.each([
  ['Node 20', oldestNode()],
  ['a current Node', currentNode()],
])('Jest on %s', (_, node) => {
  async function report(name, source, nodeFlags, config) {
    const testEnvironment = join(tools, 'jest-environment-jsdom');
    project.write({ [name]: source });
    const { stdout, stderr } = await project.run(node, [
      ...[...nodeFlags, join(repository, 'node_modules/jest/bin/jest.js'), '--json'],
      `--config=${JSON.stringify({ testEnvironment, testMatch: [`**/${name}`], ...config })}`,
    ]);
    expect(stderr).not.toMatch(/did not exit/);
    return JSON.parse(stdout);
  }

  test('needs no configuration for require', async () => {
    const source = testAfter("const ht = require('halftensor');");
    expect(await report('jest.cjs', source, [], {})).toMatchObject(passed);
  });

  test('needs the node condition for ES modules', async () => {
    const source = testAfter("import * as ht from 'halftensor';");
    const config = { testEnvironmentOptions: { customExportConditions: ['node'] } };
    expect(await report('jest.mjs', source, ['--experimental-vm-modules'], config)).toMatchObject(passed);
  });
});

test.each(['forks', 'threads', 'vmThreads'])('Vitest needs no configuration in its %s pool', async (pool) => {
  project.write({ 'vitest.test.js': testAfter("import * as ht from 'halftensor';") });
  const args = ['run', '--globals', '--environment=jsdom', `--pool=${pool}`];
  const { stdout } = await project.run(currentNode(), [join(tools, 'vitest/vitest.mjs'), ...args], {
    env: { ...project.env, NO_COLOR: '1' },
  });
  expect(stdout).toMatch(/Tests +1 passed \(1\)/);
});
