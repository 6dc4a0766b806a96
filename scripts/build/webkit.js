// Rewrites a linked binary around two faults of WebKit. No optimiser may run afterwards.
import { readFileSync } from 'node:fs';

const CALL_AT_AN_EDGE = /^ *call(?:_indirect)? .*\n(?= *(?:try|catch|catch_all|delegate)\b)/gm;
const BULK_INSTRUCTION = /^ *(memory\.(?:copy|fill))\b/gm;

/**
 * The interpreter looks for an exception's handler by the instruction after the call that threw (bug 299629, in
 * Safari 26.0). So a call that ends a `try` is taken to be outside it: destructors are skipped, and the exception
 * reaches JavaScript. A `nop` keeps it inside.
 * @param {string} text
 */
function separateCallsFromHandlers(text) {
  return text.replace(CALL_AT_AN_EDGE, '$&nop\n');
}

/**
 * A worker checks `memory.copy` and `memory.fill` against the size that the memory had when the worker loaded, and
 * growing by nothing does not renew it (bug 303387, in Safari 26.2 and Bun 1.3.2). Loads and stores reach every page.
 * The compiler emits the two instructions at will, and has no flag against that in a build with threads.
 * @param {string} text
 */
function replaceBulkInstructions(text) {
  const functions = readFileSync(new URL('bulk-memory.wat', import.meta.url), 'utf8');
  return `${text.slice(0, text.lastIndexOf(')')).replace(BULK_INSTRUCTION, 'call $$$1')}${functions})`;
}

/** @param {string} text A module in the text format. */
export const avoidWebKitFaults = (text) => replaceBulkInstructions(separateCallsFromHandlers(text));
