import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import * as ht from 'halftensor';
import { referencePages } from '../../scripts/api/reference.js';
import { recordedLines, removedFrom, snapshotLines } from '../../scripts/api/snapshot.js';
import { readSurface } from '../../scripts/api/surface.js';
import { SUBPATHS } from '../../scripts/build/subpaths.js';

const surface = readSurface();
const lines = snapshotLines(surface);

test('no name or signature of the snapshot has gone', () => {
  expect(recordedLines()).not.toEqual([]);
  expect(removedFrom(lines)).toEqual([]);
});

describe('`npm run api` has been run', () => {
  test('for the snapshot', () => {
    expect(lines).toEqual(recordedLines());
  });

  test.each(Object.entries(referencePages(surface)))('for %s', (path, text) => {
    expect(readFileSync(path, 'utf8')).toBe(text);
  });
});

test.each(['', ...SUBPATHS])('the declared exports of halftensor/%s are the real ones', async (entry) => {
  const declared = surface.filter(
    ({ subpath, isExported, isValue }) => subpath === entry && isExported && isValue,
  );
  const real = await import(posix.join('halftensor', entry));
  expect(declared.map(({ name }) => name).sort()).toEqual(Object.keys(real).sort());
});

test('the declared members of Tensor are the real ones', () => {
  const declared = surface
    .filter(({ name, isFamily }) => isFamily || name === 'Tensor')
    .flatMap(({ members }) => members.map(({ name }) => name))
    .filter((name) => !name.startsWith('['));
  const real = Object.getOwnPropertyNames(ht.Tensor.prototype).filter((name) => name !== 'constructor');
  expect(declared.sort()).toEqual(real.sort());
});

test('every name, and every member of a class, has a doc comment', () => {
  const bare = surface.flatMap(({ name, comment, isValue, members }) => [
    ...(comment ? [] : [name]),
    ...members
      .filter((member) => isValue && !member.comment && member.name !== 'constructor')
      .map((member) => `${name}.${member.name}`),
  ]);
  expect(bare).toEqual([]);
});

test('no signature uses the type `any`', () => {
  expect(lines.filter((line) => /[ <(]any\b(?!\()/.test(line))).toEqual([]);
});
