// public.json has a digest of what Python reads in each of these files.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as ht from 'halftensor';
import { describeFile, describeProto } from '../../api/files/support.js';
import { publicFiles, withPublicFiles } from '../../support/public-files.js';
import { fixturePath } from './support.js';

await ht.init({ threads: 1 });

const digests = JSON.parse(readFileSync(fixturePath('public.json'), 'utf8'));

withPublicFiles.describe('public sample files', () => {
  test.each(Object.keys(digests))('%s reads as in Python', async (name) => {
    const path = join(publicFiles, name);
    const found = name.endsWith('.pb') ? describeProto(readFileSync(path)) : await describeFile(path);
    expect(createHash('sha256').update(JSON.stringify(found)).digest('hex').slice(0, 16)).toBe(digests[name]);
  });
});
