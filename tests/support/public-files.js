// Files from other projects, which are not ours to commit.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from './server.js';
import { skipIf } from './skip.js';

export const publicFiles = process.env.HALFTENSOR_PUBLIC_FILES ?? join(repository, '../shared/data');

export const withPublicFiles = skipIf(
  !existsSync(publicFiles),
  'HALFTENSOR_PUBLIC_FILES names no folder of them',
);
