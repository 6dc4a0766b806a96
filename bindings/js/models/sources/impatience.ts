import { TensorError } from '../../index.js';
import type { Task } from '../../io/task.js';
import { Watchdog } from '../../io/watchdog.js';

/** Asks a server once, for a load that the cache could serve. Gives nothing if it fails or stays silent. */
export async function impatiently<T>(task: Task, ask: (task: Task) => Promise<T>): Promise<T | undefined> {
  const asking = task.subtask();
  asking.watchdog = new Watchdog();
  asking.watchdog.start(() => task.error('IO', 'the server is silent'));
  try {
    return await ask(asking);
  } catch (error) {
    task.throwIfAborted();
    if (error instanceof TensorError && error.code === 'IO') return undefined;
    throw error;
  } finally {
    asking.watchdog.stop();
  }
}
