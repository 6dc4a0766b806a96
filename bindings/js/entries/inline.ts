// `halftensor/inline`. Whoever imports it needs it, so its binaries win over those of the main entry.
import { host } from '../loader/host.inline.js';
import { useHost } from './library.js';

useHost(host);

export * from '../index.js';
