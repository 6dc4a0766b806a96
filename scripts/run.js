// The entry of every npm script. It imports no dependency until it has installed them.
import { installDependencies } from './lib/dependencies.js';
import { TaskError, reportFailure, root } from './lib/process.js';

const [name = '', ...args] = process.argv.slice(2);
try {
  await installDependencies(root);
  const { tasks } = await import('./tasks.js');
  const task = tasks[name];
  if (!task) throw new TaskError(`no task is named "${name}"; there are ${Object.keys(tasks).join(', ')}`);
  await task(args);
} catch (error) {
  reportFailure(error);
}
