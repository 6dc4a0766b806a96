// A process of its own, so that synchronous callers can wait for an install that holds a lock.
import { install } from './prefixes.js';
import { reportFailure } from './process.js';

await install(/** @type {import('./prefixes.js').Prefix} */ (process.argv[2])).catch(reportFailure);
