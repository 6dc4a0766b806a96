// Files from other projects, which are not ours to commit. public.json has a digest of what Python reads in each.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as ht from 'halftensor';
import { describeFile, describeProto } from '../../api/files/support.js';
import { repository } from '../../support/server.js';
import { skipIf } from '../../support/skip.js';
import { fixturePath } from './support.js';

await ht.init({ threads: 1 });

const folder = process.env.HALFTENSOR_PUBLIC_FILES ?? join(repository, '../shared/data');
const digests = JSON.parse(readFileSync(fixturePath('public.json'), 'utf8'));

skipIf(!existsSync(folder), 'HALFTENSOR_PUBLIC_FILES names no folder of them').describe(
  'public sample files',
  () => {
    test.each(Object.keys(digests))('%s reads as in Python', async (name) => {
      const path = join(folder, name);
      const found = name.endsWith('.pb') ? describeProto(readFileSync(path)) : await describeFile(path);
      expect(createHash('sha256').update(JSON.stringify(found)).digest('hex').slice(0, 16)).toBe(
        digests[name],
      );
    });
  },
);
