import type { Input } from '../bytes/input.js';
import type { Task } from '../task.js';
import { reasonOf } from '../text.js';

/** Parses UTF-8 JSON. `problem` says what it means for the file if that fails. */
export function parseJson(bytes: Uint8Array, problem: string, input: Input, task: Task): unknown {
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    throw input.invalid(task, `${problem}: ${reasonOf(error)}`, error);
  }
}
