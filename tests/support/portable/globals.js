// Jest's `describe`, `test` and `expect` for a page. Jest's own matchers need Node, so these are Vitest's.
import { JestAsymmetricMatchers, JestChaiExpect, JestExtend } from '@vitest/expect';
import * as chai from 'chai';

// A failure's text is all that leaves the page, so it must show the values.
chai.config.truncateThreshold = 0;

for (const plugin of [JestExtend, JestChaiExpect, JestAsymmetricMatchers]) chai.use(plugin);

const tests = [];
const groups = [];

function describe(title, body) {
  groups.push(title);
  body();
  groups.pop();
}

function test(title, body) {
  tests.push({ title: [...groups, title].join(' > '), body });
}

for (const define of [describe, test]) {
  define.each = (rows) => (title, body) => {
    rows.forEach((row, index) => {
      const values = rows.every(Array.isArray) ? row : [row];
      const label = typeof values[0] === 'string' ? values[0] : `row ${index}`;
      define(`${title} [${label}]`, () => body(...values));
    });
  };
}

const expect = Object.assign((value) => chai.expect(value), chai.expect);
Object.assign(globalThis, { describe, test, expect });

/** Runs the tests that have been defined, in order. */
export async function runTests() {
  const failures = [];
  for (const { title, body } of tests) {
    try {
      await body();
    } catch (error) {
      failures.push(`${title}: ${error}`);
    }
  }
  return { count: tests.length, failures };
}
