// `halftensor/models`, in Node. Elsewhere the entry is models/index.ts itself.
import { usePlatform } from '../models/sources/platform.js';
import * as platform from '../models/sources/platform.node.js';

usePlatform(platform);

export * from '../models/index.js';
