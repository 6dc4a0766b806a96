// Runs one test file in a frame of its own, which gives it a new heap as Jest does.
import * as ht from 'halftensor';
import { runTests } from './globals.js';

const query = new URLSearchParams(location.search);
let outcome;
try {
  await ht.init({ threads: Number(query.get('threads')) });
  await import(query.get('file'));
  outcome = { ...(await runTests()), threads: ht.features().threads };
} catch (error) {
  outcome = { count: 0, failures: [String(error)] };
}
parent.postMessage(outcome);
