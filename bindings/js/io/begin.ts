import { checkOptions } from '../core/checks.js';
import { core } from '../core/module.js';
import { Task } from './task.js';
import type { TransferOptions } from './types.js';

/** Begins a public call, which takes the options `keys` beside `signal` and `onProgress`. */
export function beginTask(op: string, options: TransferOptions | undefined, keys: readonly string[]): Task {
  core(op);
  checkOptions(op, options, [...keys, 'signal', 'onProgress']);
  const task = new Task(op, options);
  task.throwIfAborted();
  return task;
}
